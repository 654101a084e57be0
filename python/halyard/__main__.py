"""The `halyard` command, which the package carries as a program of its own."""

import os
import signal
import sys

from halyard._library import PREFIX


def main() -> None:
    # Python ignores these two, and a program inherits that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(PREFIX / "bin" / "halyard", ["halyard", *sys.argv[1:]])


if __name__ == "__main__":
    main()
