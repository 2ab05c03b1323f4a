"""Chooses blocks. It works in floats, because whatever it proposes is certified afterwards."""
