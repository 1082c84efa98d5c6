"""A closure with a loop and a captured map, on the executors of a Spark cluster on loopback."""

import os
import sys

import tpc
from harness import medians, print_table, timed_cell

sys.path.append(str(tpc.ROOT / "e2e" / "cluster"))
from server import Server  # noqa: E402

ROWS = 20_000_000
WEIGHTS = {0: 3, 1: 5, 2: 7, 7: 11}
CLOSURE = f"""weights := map[int]int{WEIGHTS}
scores := spark.Range(0, {ROWS}, 1, 4).As[int]().Map(func(n int) (sum int) {{
	for ; n > 0; n /= 10 {{
		sum += weights[n%10]
	}}
	return sum
}})"""
# The same digits, counted by Spark alone.
IN_SQL = " + ".join(f"{weight} * length(translate(id, '{''.join(set('0123456789') - {str(digit)})}', ''))" for digit, weight in WEIGHTS.items())


def run():
    with Server(os.environ.get("GOSPARK_SPARK", sys.prefix), jvm_options="") as server, tpc.kernel() as cell:
        cell(f'Builder().Remote("{server.url}").GetOrCreate()\n{CLOSURE}')

        def timed():
            return timed_cell(cell, 'result := scores.Agg(Sum("value"))', "total := result.First().GetLong(0)")

        first = timed()
        (milliseconds,) = medians([timed], runs=3)
        agreed = cell(f'fmt.Print(total == spark.Range(1, {ROWS}).SelectExpr("sum({IN_SQL})").First().GetLong(0))') == "true"
    header = ["Work", "First run, with the worker's build (s)", "Later runs (ms)", "M rows/s"]
    print_table("On two executors of one core each", header, [[f"Closure, {ROWS // 10**6}M rows", first, milliseconds, ROWS / milliseconds / 1000]])
    return agreed
