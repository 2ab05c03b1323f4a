"""Whether samples suit a model. This is in floats and proves nothing: it only withholds claims."""
