"""Time the reading of a large numeric CSV file beside pyarrow.csv, and measure peak memory.

ninja -C build bench_read && python bench/read.py
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

COLUMNS = 20
PYARROW = """
import sys, time, pyarrow, pyarrow.csv
threads = int(sys.argv[2])
pyarrow.set_cpu_count(threads)
start = time.perf_counter()
table = pyarrow.csv.read_csv(sys.argv[1], pyarrow.csv.ReadOptions(use_threads=threads > 1))
print(time.perf_counter() - start, table.num_rows * table.num_columns)
"""


def write_table(path: Path, megabytes: int, number_format: str) -> None:
    rng = random.Random(0)
    rows = (
        ",".join(format(rng.gauss(0, 100), number_format) for _ in range(COLUMNS)) + "\n"
        for _ in range(10_000)
    )
    block = "".join(rows)
    with path.open("w") as file:
        file.write(",".join(f"x{i}" for i in range(COLUMNS)) + "\n")
        for _ in range(max(1, round(megabytes * 1e6 / len(block)))):
            file.write(block)


def run(command: list[str]) -> tuple[float, int, int]:
    """The seconds spent reading, the cells read and the process's peak resident bytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    seconds, cells = output.split()
    return float(seconds), int(cells), usage.ru_maxrss * 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bench/bench_read")
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--format", default=".4f", help="of the numbers; '' is full precision")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    readers = {"tabmlp": [args.program], "pyarrow": [sys.executable, "-c", PYARROW]}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "numbers.csv"
        write_table(path, args.megabytes, args.format)
        megabytes = path.stat().st_size / 1e6
        print(f"{megabytes:.0f} MB, {args.threads} threads, best of {args.repeats}")
        for name, program in readers.items():
            command = [*program, str(path), str(args.threads)]
            seconds, cells, peak = min(run(command) for _ in range(args.repeats))
            print(
                f"{name:8} {seconds:6.2f} s {megabytes / seconds:6.0f} MB/s   peak "
                f"{peak / 1e6:5.0f} MB, {peak / (8 * cells):.2f} times the table as doubles"
            )


if __name__ == "__main__":
    main()
