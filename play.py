"""The same as `wildsuit play`."""

import sys

from wildsuit.commands import main

if __name__ == "__main__":
    sys.exit(main(["play", *sys.argv[1:]]))
