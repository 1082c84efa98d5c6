"""Queries over 40M rows within 256 MB: their time and resident memory, and their answers against DuckDB's.

ROWS, LIMIT, MASTER and PADDING (characters added to each string) change the setting.
"""

import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from harness import print_header, print_row
from tpc import go_string

ROWS = int(os.environ.get("ROWS", 40_000_000))
LIMIT, MASTER = os.environ.get("LIMIT", "256m"), os.environ.get("MASTER", "local[*]")
MOST_RESIDENT = 512
GOSPARK = Path(__file__).parent.parent / "bin" / "gospark"

# A prime multiplier makes k a shuffle of id.
KEY = f"id * 2654435761 % {ROWS}"
TABLE = f"SELECT id, {KEY} AS k, concat('user-', {KEY}, repeat('.', {os.environ.get('PADDING', 0)})) AS s FROM range({ROWS}) r(id)"

# Each query's rows are written to Parquet, and the digest is taken of the files, where n is a row's position.
WRITTEN = {
    "sort": ("SELECT id, s FROM t ORDER BY s DESC", "sum(id::HUGEINT * n)"),
    "self-join, written": ("SELECT a.id, b.s FROM t a JOIN t b ON a.k = b.id", "sum(hash(id, s))"),
}
AGGREGATED = {
    "group by distinct strings": "SELECT count(*), sum(n), sum(first_id % 1000 * length(s)) FROM (SELECT s, count(*) n, min(id) first_id FROM t GROUP BY s)",
    "self-join": "SELECT count(*), sum(a.id % 1000 * (b.k % 1000)), max(length(b.s)) FROM t a JOIN t b ON a.k = b.id",
    "window": "SELECT sum(n * (id % 100)), sum(total % 1000) FROM (SELECT id, row_number() OVER w n, sum(id) OVER w total FROM t "
    "WINDOW w AS (PARTITION BY k % 1000 ORDER BY s))",
    "window of one partition": "SELECT sum(n * (id % 100)), sum(earlier % 1000) FROM (SELECT id, row_number() OVER w n, lag(id) OVER w earlier FROM t "
    "WINDOW w AS (ORDER BY k))",
    "medians": "SELECT CAST(2 * sum(middle) AS BIGINT) FROM (SELECT median(id) middle FROM t GROUP BY k % 1000)",
}
EVERY_SOURCE = ["sort", "group by distinct strings", "self-join", "window"]


def sources(folder):
    """The cell that defines t, for each source."""
    generated = f"spark.SQL({go_string(TABLE)})"
    frames = {
        "generated": generated,
        "cached": generated + ".Cache()",
        "Parquet": f"spark.Read().Parquet({go_string(f'{folder}/t.parquet')})",
        "CSV": f'spark.Read().Schema("id BIGINT, k BIGINT, s STRING").Option("header", true).CSV({go_string(f"{folder}/t.csv")})',
    }
    return {name: f'{frame}.CreateOrReplaceTempView("t")\n' for name, frame in frames.items()}


def measure(cell):
    # A child's peak memory starts at its parent's, and this process holds DuckDB.
    with multiprocessing.get_context("spawn").Pool(1) as small:
        return small.apply(run_alone, [cell])


def run_alone(cell):
    """Runs a cell in a process of its own. Gives the numbers that it printed, its seconds, and its resident and spilled megabytes."""
    spilled = "n := int64(0); for _, j := range spark.Jobs() { for _, s := range j.Stages { n += s.SpilledBytes } }; fmt.Println(n >> 20)"
    settings = f'spark.Conf().Set("spark.memory.offHeap.size", "{LIMIT}"); spark.Conf().Set("spark.master", "{MASTER}")\n'
    started = time.perf_counter()
    with subprocess.Popen([GOSPARK, "-e", f"{settings}{cell}\n{spilled}"], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    *numbers, spilled = [int(number) for number in output.split()] or [0]
    return tuple(numbers), time.perf_counter() - started, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10), spilled


def digest(database, expression, rows):
    return database.execute(f"SELECT {expression} FROM (SELECT *, row_number() OVER () AS n FROM ({rows}))").fetchone()


def run():
    print_header(f"{ROWS:,} rows within {LIMIT}", ["Query", "Source", "Seconds", "Resident MB", "Spilled MB", "Answer"])
    good = True
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={"temp_directory": folder, "memory_limit": "3GB"}) as database:
        database.execute(f"CREATE VIEW t AS {TABLE}")
        for name in [*WRITTEN, *AGGREGATED]:
            expected = None
            for source, setup in sources(folder).items():
                if source != "generated" and name not in EVERY_SOURCE or not re.search(os.environ.get("CASES", ""), f"{name}, {source}"):
                    continue
                if source in ("Parquet", "CSV") and not (path := Path(folder, f"t.{source.lower()}")).exists():
                    database.execute("COPY t TO ?", [str(path)])
                if name in WRITTEN:
                    query, expression = WRITTEN[name]
                    _, *figures = measure(f'{setup}spark.SQL({go_string(query)}).Write().Mode("overwrite").Parquet({go_string(f"{folder}/out")})')
                    answer = digest(database, expression, f"FROM '{folder}/out/*.parquet'")
                    expected = expected or digest(database, expression, query)
                else:
                    answer, *figures = measure(f"{setup}fmt.Println(spark.SQL({go_string(AGGREGATED[name])}).First().Values()...)")
                    expected = expected or database.execute(AGGREGATED[name]).fetchone()
                print_row([name, source, *figures, "right" if answer == expected else "WRONG"])
                good = good and answer == expected and figures[1] < MOST_RESIDENT
    return good
