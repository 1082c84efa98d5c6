"""Times Go-Spark beside DuckDB, Polars and PySpark, and checks that their answers agree.

Usage: [PEERS="duckdb polars pyspark"] [CASES=regex] compare.py NAME...

The benchmark NAME is the function run of bench_NAME.py, which prints its tables and returns whether the answers agreed.
"""

import importlib
import sys
from pathlib import Path

from harness import ALL_PEERS, PEERS

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES) | set(PEERS) - set(ALL_PEERS):
        sys.exit(f"Unknown: {' '.join(unknown)}. The benchmarks are {' '.join(NAMES)}, and the peers {' '.join(ALL_PEERS)}.")
    sys.exit(0 if all([importlib.import_module(f"bench_{name}").run() for name in sys.argv[1:]]) else "Some answers differ.")
