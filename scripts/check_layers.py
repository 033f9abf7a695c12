"""Checks that each folder of src/ includes only itself and the folders listed above it.

The order is read from the table of folders in docs/architecture.md, so that page cannot go stale.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The back ends are private to this folder: the code below it sees only mlp/backend.h.
BACK_ENDS = ("mlp/cpu/", "mlp/cuda/")


def folder_order() -> list[str]:
    section = (ROOT / "docs/architecture.md").read_text().split("## Folders")[1].split("\n## ")[0]
    return re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)


def faults(source: Path, order: list[str]) -> Iterator[str]:
    for path in sorted(source.rglob("*.*")):
        folder = path.relative_to(source).parts[0]
        if folder not in order:
            yield f"{path}: the folder {folder} is not in docs/architecture.md"
            continue
        later = order[order.index(folder) + 1 :]
        for header in re.findall(r'^\s*#\s*include\s+["<](.+)[">]', path.read_text(), re.MULTILINE):
            if header.startswith("..") or header.split("/")[0] in later:
                yield f"{path}: {folder} may not include {header}, which is not listed above it"
            elif header.startswith(BACK_ENDS) and folder != "mlp":
                yield f"{path}: only mlp may include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(ROOT / "src", folder_order())) or None)
