"""Runs the tabmlp command for the benchmarks."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DEFAULT_DATA = ROOT.parent / "shared" / "data"
PROGRAM = ROOT / "build" / "tabmlp"


def tabmlp(*arguments: object, program: Path = PROGRAM) -> Any:
    """Returns what the command prints with --json."""
    words = [str(word) for word in (program, *arguments, "--json", "--quiet")]
    return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
