"""Three TPC-H queries written as DataFrame cells."""

import dataclasses
import re

import bench_tpch
import tpc
from programs import race, started


def run():
    parts = re.split(r"^// %% (\d+)\n", (tpc.ROOT / "bench" / "tpch.gos").read_text(), flags=re.M)
    by_name = {case.name: case for case in bench_tpch.cases()}
    cases = [dataclasses.replace(by_name[f"Q{number}"], go=source) for number, source in zip(parts[1::2], parts[2::2])]
    with started("TPC-H", tpc.tables("tpch")) as programs:
        return race("TPC-H as DataFrame cells, cached", programs, cases, runs=10)
