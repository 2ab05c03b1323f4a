"""The sizes past which input is refused. docs/limits.md explains each."""

NUMBER_LENGTH = 4_000
EXPONENT = 1_000
DIGITS = 10_000
SAMPLES = 20_000_000
MATRIX_SIZE = 200
MATRIX_DIGITS = 60_000  # A matrix's number of entries times the digits of the longest.
PRIME_BITS = 256
FILE_BYTES = 1_000_000_000
JSON_NESTING = 32
FINEST_RUNS = 50_000_000
COLUMNS = 100_000
LINES_BEFORE_DATA = 100_000
