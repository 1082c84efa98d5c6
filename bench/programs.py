"""Go-Spark and its peers behind one interface, and a race of them over a list of cases."""

import contextlib
import os
import re
import statistics
from dataclasses import dataclass
from typing import Callable

import tpc
from harness import PEERS, agree, medians, print_header, print_row, seconds, shown_rows, timed_cell

# A large result is compared by this many values from the middle of its first column.
SAMPLE = 20
ONLY = re.compile(os.environ.get("CASES", ""))


@dataclass
class Case:
    name: str
    sql: str
    # DuckDB's text, where its dialect differs from Spark's.
    duckdb: str | None = None
    # Gives a lazy frame from the lazy frames by table name. Without it, Polars sits the case out.
    polars: Callable | None = None
    # Go statements that declare result, to time in place of the SQL.
    go: str | None = None
    # A large result is fetched as an Arrow table, not as rows.
    large: bool = False


def middle(table):
    return [(value,) for value in table.column(0).slice(table.num_rows // 2, SAMPLE).to_pylist()]


class GoSpark:
    name = "Go-Spark"

    def __init__(self, stack):
        self.run = stack.enter_context(tpc.kernel())

    def load(self, tables, cache):
        tpc.load(self.run, tables, cache)

    def cached_bytes(self):
        return int(self.run("cached := int64(0)\nfor _, c := range spark.Storage() { cached += c.Bytes }\nfmt.Println(cached)"))

    def heap_bytes(self):
        return int(self.run("runtime.GC()\nruntime.GC()\nvar m runtime.MemStats\nruntime.ReadMemStats(&m)\nfmt.Println(m.HeapAlloc)"))

    def contenders(self, case):
        source = case.go or f"result := spark.SQL({tpc.go_string(case.sql)})"
        return [lambda: timed_cell(self.run, source, "table := result.ToArrow()" if case.large else "result.Collect()")]

    def answer(self, case):
        if not case.large:
            return shown_rows(self.run)
        return shown_rows(self.run, f"spark.CreateDataFrame(table).Select(result.Columns()[0]).Offset(int(table.NumRows()/2)).Limit({SAMPLE})")


class Peer:
    """A subclass has execute(case), which runs the case and returns its rows, or an Arrow table if it is large."""

    def contenders(self, case):
        return [lambda: seconds(lambda: self.fetch(case))]

    def fetch(self, case, **options):
        self.last = self.execute(case, **options)

    def answer(self, case):
        return middle(self.last) if case.large else self.last


class DuckDB(Peer):
    name = "DuckDB"

    def __init__(self, stack):
        import duckdb

        self.database = stack.enter_context(duckdb.connect())
        self.database.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'; SET enable_progress_bar = false")

    def load(self, tables, cache):
        for name, path in tables.items():
            self.database.execute(f"CREATE {'TABLE' if cache else 'VIEW'} {name} AS FROM {sql_string(path)}")

    def cached_bytes(self):
        return self.database.sql("SELECT sum(memory_usage_bytes) FROM duckdb_memory() WHERE tag <> 'EXTERNAL_FILE_CACHE'").fetchone()[0]

    def execute(self, case):
        result = self.database.execute(case.duckdb or case.sql)
        return result.to_arrow_table() if case.large else result.fetchall()


class Polars(Peer):
    """It gets floats for decimals, on which it is faster, and the faster of its two engines."""

    name = "Polars"

    def __init__(self, _):
        self.frames, self.size = {}, 0

    def load(self, tables, cache):
        import polars as pl

        for name, path in tables.items():
            self.frames[name] = pl.scan_parquet(path).with_columns(pl.col(pl.Decimal).cast(pl.Float64))
            if cache:
                frame = self.frames[name].collect()
                self.frames[name], self.size = frame.lazy(), self.size + frame.estimated_size()

    def cached_bytes(self):
        return self.size

    def contenders(self, case):
        engines = ["in-memory", "streaming"] if case.polars else []
        return [lambda engine=engine: seconds(lambda: self.fetch(case, engine=engine)) for engine in engines]

    def execute(self, case, engine):
        frame = case.polars(self.frames).collect(engine=engine)
        return frame if case.large else frame.rows()

    def answer(self, case):
        return super().answer(case) if not case.large else middle(self.last.to_arrow())


class PySpark(Peer):
    name = "PySpark"

    def __init__(self, stack):
        self.spark = tpc.pyspark().newSession()
        stack.callback(self.spark.catalog.clearCache)

    def load(self, tables, cache):
        for name, path in tables.items():
            frame = self.spark.read.parquet(str(path))
            frame.createOrReplaceTempView(name)
            if cache:
                frame.cache().count()

    def cached_bytes(self):
        return sum(info.memSize() for info in self.spark.sparkContext._jsc.sc().getRDDStorageInfo())

    def execute(self, case):
        frame = self.spark.sql(case.sql)
        return frame.toArrow() if case.large else frame.collect()


def sql_string(text):
    return "'" + str(text).replace("'", "''") + "'"


@contextlib.contextmanager
def started(title, tables, cache=True, among=(DuckDB, Polars, PySpark)):
    """Yields Go-Spark and then the chosen peers, each with the tables loaded. It prints what caching them took."""
    with contextlib.ExitStack() as stack:
        programs = [GoSpark(stack)] + [peer(stack) for peer in among if peer.name.lower() in PEERS]
        empty_heap = programs[0].heap_bytes()
        loads = [1000 * seconds(lambda: program.load(tables, cache)) for program in programs]
        if cache:
            print_header(f"{title}: the cache", ["Program", "Loading ms", "MB"])
            for program, load in zip(programs, loads):
                print_row([program.name, load, program.cached_bytes() / 1e6])
            print(f"\nCaching added {(programs[0].heap_bytes() - empty_heap) / 1e6:.1f} MB to the Go heap.")
        yield programs


def best_times(programs, contenders, runs):
    """Each program's time in milliseconds, or None if it has no contender. PySpark, being slow, runs once."""
    repeated = [(program, c) for program in programs if not isinstance(program, PySpark) for c in contenders(program)]
    times = list(zip((program for program, _ in repeated), medians([c for _, c in repeated], runs)))
    times += [(program, 1000 * c()) for program in programs if isinstance(program, PySpark) for c in contenders(program)]
    return [min((ms for owner, ms in times if owner is program), default=None) for program in programs]


class Standings:
    """A table of times with the speed-up over the fastest peer, printed as its rows come."""

    def __init__(self, title, programs):
        print_header(title, ["Case", *(f"{program.name} ms" for program in programs), "Speed-up", "Answers"])
        self.ratios, self.agreed = {}, True

    def add(self, name, times, differing):
        if peers := [ms for ms in times[1:] if ms is not None]:
            self.ratios[name] = min(peers) / times[0]
        verdict = f"DIFFER from {', '.join(differing)}" if differing else "agree" if peers else ""
        print_row([name, *("not run" if ms is None else ms for ms in times), f"{self.ratios[name]:.2f}x" if peers else "", verdict])
        self.agreed &= not differing

    def close(self):
        if self.ratios:
            worst = min(self.ratios, key=self.ratios.get)
            print(f"\nGeometric mean {statistics.geometric_mean(self.ratios.values()):.2f}x, least {self.ratios[worst]:.2f}x ({worst})")
        return self.agreed


def race(title, programs, cases, runs=1):
    """Times the cases, and returns whether all answers agreed."""
    standings = Standings(title, programs)
    for case in cases:
        if ONLY.search(case.name):
            times = best_times(programs, lambda program: program.contenders(case), runs)
            ours = programs[0].answer(case)
            ran = [peer for peer, ms in zip(programs[1:], times[1:]) if ms is not None]
            standings.add(case.name, times, [peer.name for peer in ran if not agree(ours, peer.answer(case))])
    return standings.close()
