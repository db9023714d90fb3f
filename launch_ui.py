"""Start the dashboard from a checkout; the same as `tuneboard ui`."""

import sys

from tuneboard import main

if __name__ == "__main__":
    sys.exit(main(["ui", *sys.argv[1:]]))
