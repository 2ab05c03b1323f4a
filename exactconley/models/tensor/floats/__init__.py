"""Floats that choose the model and cross-check it. Nothing here is trusted."""
