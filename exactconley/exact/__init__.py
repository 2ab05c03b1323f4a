"""What a number means on the way in, and how it is enclosed on the way out."""
