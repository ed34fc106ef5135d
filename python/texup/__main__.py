"""Hands over to the texup command, which lies in this package."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).with_name("texup"), ["texup", *sys.argv[1:]])


if __name__ == "__main__":
    main()
