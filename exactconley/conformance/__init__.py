"""Judging other implementations: claims files, and test vectors with their answers."""
