"""`python -m panmix` is the `panmix` command."""

import sys

from panmix._command import main

if __name__ == "__main__":
    sys.exit(main())
