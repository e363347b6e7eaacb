"""The files that describe clusters. `tiltyard cluster init` fills them in."""
