"""Writing 1M cached rows as Parquet and CSV, and fetching them as rows and as Arrow."""

import glob
import shutil
import tempfile
from pathlib import Path

import duckdb

import events
import tpc
from harness import seconds, timed_cell
from programs import ONLY, Standings, best_times, sql_string, started

ROWS = 1_000_000


def writers(kind, folder):
    """Each program writes with Snappy or with a header, to a folder or a file of its own name."""
    ours = tpc.go_string(f"{folder}/Go-Spark")
    header = '.Option("header", true)' if kind == "csv" else ""
    return {
        "Go-Spark": f'result.Write(){header}.Format("{kind}").Save({ours})',
        "DuckDB": lambda p: p.database.execute(f"COPY events TO {sql_string(f'{folder}/DuckDB.{kind}')}"),
        "Polars": lambda p: p.frames["events"].sink_csv(f"{folder}/Polars.csv")
        if kind == "csv"
        else p.frames["events"].sink_parquet(f"{folder}/Polars.parquet", compression="snappy"),
        "PySpark": lambda p: p.spark.table("events").write.save(f"{folder}/PySpark", kind, header=True),
    }


def written(kind, folder, name):
    """A digest of what a program wrote, as DuckDB reads it."""
    files = glob.glob(f"{folder}/{name}.{kind}") + glob.glob(f"{folder}/{name}/*.{kind}")
    digest = "count(*), sum(hash(id, item, account, url, message, amount, price::DECIMAL(12, 2), day, at_time))"
    return duckdb.execute(f"SELECT {digest} FROM read_{kind}(?)", [files]).fetchall()


# Polars is left out of ToArrow: its frames already are Arrow, so it would do nothing.
FETCHERS = {
    "Collect": {
        "Go-Spark": "fetched := len(result.Collect())",
        "DuckDB": lambda p: len(p.database.execute("FROM events").fetchall()),
        "Polars": lambda p: len(p.frames["events"].collect().rows()),
        "PySpark": lambda p: len(p.spark.table("events").collect()),
    },
    "ToArrow": {
        "Go-Spark": "fetched := int(result.ToArrow().NumRows())",
        "DuckDB": lambda p: p.database.execute("FROM events").to_arrow_table().num_rows,
        "PySpark": lambda p: p.spark.table("events").toArrow().num_rows,
    },
}


def remove_output(folder, name):
    for path in Path(folder).glob(f"{name}*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def time_actions(programs, actions, prepare=lambda name: None):
    """Each program's time, and what each peer's action returned. prepare is given a program's name before each run, untimed."""
    returned = {}

    def timed(program):
        prepare(program.name)
        action = actions[program.name]
        if isinstance(action, str):
            return timed_cell(program.run, "result := events", action)
        return seconds(lambda: returned.update({program.name: action(program)}))

    def contenders(program):
        return [lambda: timed(program)] if program.name in actions else []

    return best_times(programs, contenders, runs=1), returned


def run():
    with started("1M events", events.tables(ROWS)) as programs:
        standings = Standings("Output of 1M cached rows of 12 columns", programs)
        for kind in filter(ONLY.search, ["parquet", "csv"]):
            with tempfile.TemporaryDirectory() as folder:
                times, peers = time_actions(programs, writers(kind, folder), lambda name: remove_output(folder, name))
                ours = written(kind, folder, "Go-Spark")
                standings.add(f"Write {kind}", times, [name for name in peers if written(kind, folder, name) != ours])
        for case in filter(ONLY.search, FETCHERS):
            times, counts = time_actions(programs, FETCHERS[case])
            ours = int(programs[0].run("fmt.Println(fetched)"))
            standings.add(case, times, [name for name, count in counts.items() if count != ours])
        return standings.close()
