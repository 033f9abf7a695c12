"""Runs the tabmlp command for the benchmarks."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DEFAULT_DATA = ROOT.parent / "shared" / "data"


def tabmlp(*arguments: object) -> Any:
    """Returns what the command prints with --json."""
    words = [str(word) for word in (ROOT / "build" / "tabmlp", *arguments, "--json", "--quiet")]
    return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
