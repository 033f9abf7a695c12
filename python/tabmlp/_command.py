"""The `tabmlp` command: the C++ one, with the extra file formats of `_files`."""

import os
import sys

from tabmlp import _core


def main() -> int:
    return _core.run_command([os.fsencode(word) for word in sys.argv[1:]])
