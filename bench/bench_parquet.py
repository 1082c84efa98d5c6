"""TPC-H at scale 1, read from Parquet by every query."""

import bench_tpch
import tpc
from programs import race, started


def run():
    with started("TPC-H", tpc.tables("tpch"), cache=False) as programs:
        return race("TPC-H, from Parquet", programs, bench_tpch.cases())
