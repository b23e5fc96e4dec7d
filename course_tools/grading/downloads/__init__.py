"""Who handed in which files."""
