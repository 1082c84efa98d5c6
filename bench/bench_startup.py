"""Starting a session, and the round trip of small cells."""

import subprocess
import sys

import tpc
from harness import medians, print_table, seconds

RUNS = 10
THOUSAND_ROWS = """small := spark.Range(1000).SelectExpr("id", "concat('key', id % 7) AS key", "id * 1.5 AS amount").Cache()
small.CreateOrReplaceTempView("small")
small.Count()"""
CELLS = [
    "x := 6 * 7",
    'spark.Range(1000).GroupBy(Col("id").Mod(3)).Count().Show()',
    'small.Filter(Col("id").Gt(10)).GroupBy("key").Agg(Sum("amount")).OrderBy("key").Show()',
    'spark.SQL("SELECT key, sum(amount) FROM small WHERE id > 10 GROUP BY key ORDER BY key").Show()',
]


def peak_megabytes(command):
    """Measured from a small process of its own, since a child's peak starts at its parent's."""
    script = (
        "import os, sys; pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ);"
        "print(os.wait4(pid, 0)[2].ru_maxrss, file=sys.stderr)"
    )
    peak = int(subprocess.run([sys.executable, "-S", "-c", script, *command], capture_output=True).stderr)
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def run():
    commands = {
        "Go-Spark": [tpc.ROOT / "bin" / "gospark", "-e", "spark.Range(5).Show()"],
        "DuckDB": [sys.executable, "-c", "import duckdb; duckdb.sql('FROM range(5)').show()"],
    }
    launches = [lambda c=c: seconds(lambda: subprocess.run(c, check=True, capture_output=True)) for c in commands.values()]
    rows = zip(commands, medians(launches, RUNS), map(peak_megabytes, commands.values()))
    print_table("Start, show five rows and exit", ["Program", "ms", "Peak MB"], rows)
    with tpc.kernel() as cell:
        cell(THOUSAND_ROWS)
        times = medians([lambda c=c: seconds(lambda: cell(c)) for c in CELLS], 10 * RUNS)
    print_table("A cell's round trip from a Jupyter client", ["Cell", "ms"], zip((f"`{c}`" for c in CELLS), times))
    return True
