"""Queries straight over TPC-H's lineitem as one CSV file and as JSON lines. Each run opens the file anew."""

import duckdb
import polars as pl
from polars import col

import polars_tpch
import tpc
from programs import Case, DuckDB, Polars, race, sql_string, started

COLUMNS = {
    **dict.fromkeys(["l_orderkey", "l_partkey", "l_suppkey", "l_linenumber"], "BIGINT"),
    **dict.fromkeys(["l_quantity", "l_extendedprice", "l_discount", "l_tax"], "DOUBLE"),
    **dict.fromkeys(["l_returnflag", "l_linestatus"], "STRING"),
    **dict.fromkeys(["l_shipdate", "l_commitdate", "l_receiptdate"], "DATE"),
    **dict.fromkeys(["l_shipinstruct", "l_shipmode", "l_comment"], "STRING"),
}
POLARS_TYPES = {name: {"BIGINT": pl.Int64, "DOUBLE": pl.Float64, "STRING": pl.String, "DATE": pl.Date}[kind] for name, kind in COLUMNS.items()}


def queries():
    return {
        "Q1": (tpc.queries("tpch")[1], polars_tpch.q1),
        "Q6": (tpc.queries("tpch")[6], polars_tpch.q6),
        "a search of the comments": (
            "SELECT l_shipmode, count(*) FROM lineitem WHERE l_comment LIKE '%final%' GROUP BY 1",
            lambda t: t["lineitem"].filter(col("l_comment").str.contains("final", literal=True)).group_by("l_shipmode").len(),
        ),
        "every column's maximum": (f"SELECT {', '.join(f'max({name})' for name in COLUMNS)} FROM lineitem", lambda t: t["lineitem"].max()),
    }


def lineitem(kind):
    path = tpc.DATA / "text" / f"lineitem.{kind}"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        duckdb.execute(f"COPY (FROM {sql_string(tpc.tables('tpch')['lineitem'])}) TO {sql_string(path)}")
    return path


def scan(kind, path, declared):
    if kind == "csv":
        return pl.scan_csv(path, schema=POLARS_TYPES) if declared else pl.scan_csv(path, try_parse_dates=True)
    if declared:
        return pl.scan_ndjson(path, schema=POLARS_TYPES)
    return pl.scan_ndjson(path).with_columns(col("^l_.*date$").str.to_date("%Y-%m-%d"))


def cases(kind, declared):
    path = lineitem(kind)
    options = '.Option("header", true)' if kind == "csv" else ""
    if declared:
        options += f".Schema({tpc.go_string(', '.join(f'{name} {type}' for name, type in COLUMNS.items()))})"
    elif kind == "csv":
        options += '.Option("inferSchema", true)'
    view = f'spark.Read(){options}.Format("{kind}").Load({tpc.go_string(path)}).CreateOrReplaceTempView("lineitem")'
    source = f"read_{kind}({sql_string(path)}{f', columns = {COLUMNS}' if declared else ''}{', header = true' if kind == 'csv' else ''})"
    for name, (sql, in_polars) in queries().items():
        yield Case(
            f"{kind} {'declared' if declared else 'inferred'}: {name}", sql,
            go=f"{view}\nresult := spark.SQL({tpc.go_string(sql)})",
            duckdb=f"WITH lineitem AS (FROM {source}) {sql}",
            polars=lambda _, in_polars=in_polars: in_polars({"lineitem": scan(kind, path, declared)}),
        )


def run():
    with started("Files", {}, cache=False, among=(DuckDB, Polars)) as programs:
        return all([
            race(f"lineitem as {kind.upper()}, {'with a schema' if declared else 'inferring the schema'}", programs, cases(kind, declared))
            for kind in ("csv", "json") for declared in (True, False)
        ])
