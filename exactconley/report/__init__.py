"""A certificate in words, for a terminal or a notebook."""
