"""Maps one prompt over the records of a file."""
