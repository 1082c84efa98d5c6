"""Every operator and family of functions once, on 1M rows against DuckDB, through SQL and the Go API. See sweep.txt."""

import dataclasses
from pathlib import Path

import events
from programs import Case, DuckDB, race, started

ROWS = 1_000_000
# How each kind of case becomes a query with a column v, in SQL and in Go.
KINDS = {
    "value": ("SELECT {} AS v FROM events", 'events.Select({}.Alias("v"))'),
    "aggregate": ("SELECT {} AS v FROM events GROUP BY country", 'events.GroupBy("country").Agg({}.Alias("v"))'),
    "query": ("{}", "{}"),
}


def cases():
    digest = "SELECT count(v), max(v) FROM ({})".format
    for line in Path(__file__).with_name("sweep.txt").read_text().splitlines():
        if line.startswith("["):
            in_sql, in_go = (template.format for template in KINDS[line.strip("[]")])
        elif line and not line.startswith("#"):
            sql, duckdb, *go = line.split(" ;; ")
            name = "`" + sql.replace("|", r"\|") + "`"
            case = Case(name, digest(in_sql(sql)), digest(in_sql(sql if duckdb == "=" else duckdb)))
            yield case
            for source in go:
                yield dataclasses.replace(case, name=f"{name} in Go", go=f'result := {in_go(source)}.Agg(Count("v"), Max("v"))')


def run():
    with started("1M events", events.tables(ROWS), among=[DuckDB]) as programs:
        return race("The sweep", programs, cases())
