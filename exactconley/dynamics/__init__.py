"""Exact combinatorics: samples, F_mu, blocks, lattices, tiles and indices. No probability."""
