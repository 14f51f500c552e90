"""`python -m hive_kernel.cli`, for where `hiveql` is not on the PATH."""

import sys

from hive_kernel.cli import main

if __name__ == "__main__":
    sys.exit(main())
