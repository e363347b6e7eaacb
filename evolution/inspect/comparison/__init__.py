"""`tiltyard compare`: two players of a stored run, from the games that it has."""
