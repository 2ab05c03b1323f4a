"""``python -m exactconley``."""

import sys

from exactconley.cli import main

if __name__ == "__main__":
    sys.exit(main())
