"""TPC-DS at scale 1, cached. The queries exist only as SQL, so Polars is left out."""

import tpc
from programs import Case, DuckDB, PySpark, race, started


def run():
    cases = [Case(f"Q{n}", tpc.for_spark(sql), sql) for n, sql in tpc.queries("tpcds").items()]
    with started("TPC-DS", tpc.tables("tpcds"), among=(DuckDB, PySpark)) as programs:
        return race("TPC-DS, cached", programs, cases)
