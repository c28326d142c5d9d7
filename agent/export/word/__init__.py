"""Writing comments and changes into an existing Word file."""
