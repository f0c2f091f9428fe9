"""The thumbrule command."""

import signal
import sys

from ._core import run_command


def main() -> int:
    # The command handles Ctrl-C itself, and Python would hold the signal back until it ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
