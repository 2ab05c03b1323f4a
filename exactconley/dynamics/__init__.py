"""Samples, blocks, tiles and coverings. There is no probability here."""
