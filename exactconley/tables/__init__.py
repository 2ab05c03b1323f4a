"""Many results at once: one for each group, window or range of parameters."""
