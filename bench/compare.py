"""Times Go-Spark beside DuckDB and Polars, and checks that their answers agree.

Usage: compare.py [startup] [cells] [tpch] [tpcds]
"""

import re
import statistics
import subprocess
import sys
import time
from decimal import Decimal

import duckdb

import polars_tpch
import tpc

TURNS = 3
PAUSE = 0.1
# Timed runs in each turn.
RUNS = 10
SUITE_RUNS = 2
# Spark rounds decimal averages and quotients to six places or more; the peers use doubles for them.
TOLERANCE = 1e-6


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def medians(contenders, runs):
    """Each contender's median in milliseconds.

    They take turns, so that a slow spell of the machine hits all alike. A turn starts with a pause, in which the
    threads of the one before stop spinning, and with a run that is not counted.
    """
    times = [[] for _ in contenders]
    for _ in range(TURNS):
        for contender, own in zip(contenders, times):
            time.sleep(PAUSE)
            own += [contender() for _ in range(runs + 1)][1:]
    return [1000 * statistics.median(own) for own in times]


def timed_cell(run, source):
    """Runs a cell that declares the DataFrame result, and returns the seconds to build, plan and collect it."""
    return float(run(f"started := time.Now()\n{source}\nresult.Collect()\nfmt.Println(time.Since(started).Seconds())"))


def agree(ours, theirs):
    """Exactly where both sides have exact numbers, and in any order, since rows that tie may swap."""

    def same(cell, value):
        if isinstance(value, float):
            return tpc.same_cell(cell, repr(value), TOLERANCE)
        if isinstance(value, Decimal):
            return cell != "NULL" and Decimal(cell) == value
        return cell == ("NULL" if value is None else str(value).rstrip())

    theirs = list(theirs)
    for row in ours:
        match = next((i for i, other in enumerate(theirs) if all(map(same, row, other))), None)
        if match is None:
            return False
        del theirs[match]
    return not theirs


def our_rows(run):
    return tpc.table_cells(run("result.Show(1000000, 0)"))[1:]


def load_duckdb(suite):
    database = duckdb.connect()
    database.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
    for name, path in tpc.tables(suite).items():
        database.execute(f"CREATE TABLE {name} AS FROM read_parquet(?)", [str(path)])
    return database


def print_table(title, header, rows):
    print(f"\n{title}\n\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row) + " |", flush=True)


def peak_megabytes(command):
    """Measured from a small process of its own, since a child's peak starts at its parent's."""
    script = (
        "import os, sys; pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ);"
        "print(os.wait4(pid, 0)[2].ru_maxrss, file=sys.stderr)"
    )
    peak = int(subprocess.run([sys.executable, "-S", "-c", script, *command], capture_output=True).stderr)
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def startup():
    commands = {
        "Go-Spark": [tpc.ROOT / "bin" / "gospark", "-e", "spark.Range(5).Show()"],
        "DuckDB": [sys.executable, "-c", "import duckdb; duckdb.sql('FROM range(5)').show()"],
    }
    launches = [lambda c=c: seconds(lambda: subprocess.run(c, check=True, capture_output=True)) for c in commands.values()]
    rows = zip(commands, medians(launches, RUNS), map(peak_megabytes, commands.values()))
    print_table("Start, show five rows and exit", ["Program", "ms", "Peak MB"], rows)
    cells = ["x := 6 * 7", 'spark.Range(1000).GroupBy(Col("id").Mod(3)).Count().Show()']
    with tpc.kernel() as run:
        times = medians([lambda c=c: seconds(lambda: run(c)) for c in cells], 10 * RUNS)
    print_table("A cell's round trip from a Jupyter client", ["Cell", "ms"], zip((f"`{c}`" for c in cells), times))
    return True


def cells():
    parts = re.split(r"^// %% (\d+)\n", (tpc.ROOT / "bench" / "tpch.gos").read_text(), flags=re.M)
    database, frames, rows = load_duckdb("tpch"), polars_tpch.load(tpc.tables("tpch")), []
    with tpc.kernel() as run:
        tpc.load(run, "tpch", cache=True)
        for number, source in zip(map(int, parts[1::2]), parts[2::2]):
            sql, polars_query = tpc.queries("tpch")[number], polars_tpch.QUERIES[number]
            ours, round_trip, duck, *polars = medians([
                lambda: timed_cell(run, source),
                lambda: seconds(lambda: timed_cell(run, source)),
                lambda: seconds(lambda: database.execute(sql).fetchall()),
                lambda: seconds(lambda: polars_query(frames).collect(engine="in-memory")),
                lambda: seconds(lambda: polars_query(frames).collect(engine="streaming")),
            ], RUNS)
            answer = our_rows(run)
            same = agree(answer, database.execute(sql).fetchall()) and agree(answer, polars_query(frames).collect().rows())
            rows.append([f"Q{number}", ours, round_trip, duck, min(polars), f"{min(duck, *polars) / ours:.2f}x", "agree" if same else "DIFFER"])
    header = ["Query", "Go-Spark ms", "With the cell's round trip", "DuckDB ms", "Polars ms", "Speed-up", "Answers"]
    print_table("TPC-H as DataFrame cells, cached", header, rows)
    return all(row[-1] == "agree" for row in rows)


def sql_suite(suite):
    rows, ratios, database = [], [], None

    def fill_duckdb():
        nonlocal database
        database = load_duckdb(suite)

    with tpc.kernel() as run:
        loads = [1000 * seconds(lambda: tpc.load(run, suite, cache=True)), 1000 * seconds(fill_duckdb)]
        for number, sql in tpc.queries(suite).items():
            source = f"result := spark.SQL({tpc.go_string(tpc.for_spark(sql))})"
            ours, duck = medians([lambda: timed_cell(run, source), lambda: seconds(lambda: database.execute(sql).fetchall())], SUITE_RUNS)
            same = agree(our_rows(run), database.execute(sql).fetchall())
            ratios.append(duck / ours)
            rows.append([f"Q{number}", ours, duck, f"{duck / ours:.2f}x", "agree" if same else "DIFFER"])
    rows.append(["Loading", *loads, f"{loads[1] / loads[0]:.2f}x", ""])
    print_table(f"{suite} as SQL, cached", ["Query", "Go-Spark ms", "DuckDB ms", "Speed-up", "Answers"], rows)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x")
    return all(row[-1] != "DIFFER" for row in rows)


BENCHMARKS = {"startup": startup, "cells": cells, "tpch": lambda: sql_suite("tpch"), "tpcds": lambda: sql_suite("tpcds")}

if __name__ == "__main__":
    sys.exit(0 if all([BENCHMARKS[name]() for name in sys.argv[1:]]) else "Some answers differ.")
