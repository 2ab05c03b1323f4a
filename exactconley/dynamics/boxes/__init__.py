"""Periodic orbits and chaos from graphs of boxes. spec/cubical-theorems.md has the proofs."""
