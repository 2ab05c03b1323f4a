"""Witnesses of chaos for a formula. spec/cubical-certificate.md has the proofs."""
