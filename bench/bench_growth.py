"""How Go-Spark's time grows from 1M to 10M rows, on the cases of bench_operators.py."""

import bench_operators
import events
from harness import medians, print_table
from programs import ONLY, started


def run():
    cases, columns = [case for case in bench_operators.CASES if ONLY.search(case.name)], []
    for rows in (bench_operators.ROWS // 10, bench_operators.ROWS):
        with started(f"{rows:,} events", events.tables(rows), among=[]) as (ours,):
            columns.append([medians(ours.contenders(case), runs=1)[0] for case in cases])
    rows = [(case.name, few, many, f"{many / few:.1f}x") for case, few, many in zip(cases, *columns)]
    print_table("Ten times the rows", ["Case", "1M rows, ms", "10M rows, ms", "Growth"], rows)
    return True
