"""The same as `wildsuit train`."""

import sys

from wildsuit.commands import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
