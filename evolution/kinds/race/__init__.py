"""A race: several candidates against one base, with the games going to those still in doubt."""
