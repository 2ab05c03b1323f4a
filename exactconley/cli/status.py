"""The exit statuses that every command shares."""

DONE = 0
REFUTED = 1
BAD_INPUT = 2
UNDECIDED = 3
INTERRUPTED = 130
