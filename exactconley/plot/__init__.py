"""Pictures of results. Floats place the ink; no picture proves anything."""
