"""TPC-H at scale 1, cached."""

import polars_tpch
import tpc
from programs import Case, race, started


def cases():
    return [Case(f"Q{n}", tpc.for_spark(sql), sql, getattr(polars_tpch, f"q{n}")) for n, sql in tpc.queries("tpch").items()]


def run():
    with started("TPC-H", tpc.tables("tpch")) as programs:
        return race("TPC-H, cached", programs, cases())
