"""Periodic orbits and chaos from graphs of boxes. spec/cubical-certificate.md has the proofs."""
