"""Morse graphs and Conley indices on a grid of cubes. spec/cubical-theorems.md has the proofs."""
