"""`python -m msjax`."""

import sys

from msjax._cli import main

if __name__ == "__main__":
    sys.exit(main())
