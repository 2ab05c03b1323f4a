"""Periodic orbits and chaos, from arcs between boxes. spec/ has the proofs."""
