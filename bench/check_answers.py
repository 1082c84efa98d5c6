"""Checks every TPC query's column names, types and rows against Spark's, from Parquet and from the cache."""

import sys

import tpc

# Doubles are summed in another order.
DOUBLE_TOLERANCE = 1e-9


def difference(ours, sparks):
    """Says how two answers differ, or returns None."""
    schema = sparks.partition("\n")[0]
    if ours.partition("\n")[0] != schema:
        return f"the type is {ours.splitlines()[0]}, and Spark's is {schema}"
    our_rows, spark_rows = tpc.table_cells(ours), tpc.table_cells(sparks)
    if len(our_rows) != len(spark_rows):
        return f"{len(our_rows) - 1} rows, and Spark has {len(spark_rows) - 1}"
    for our_row, spark_row in zip(our_rows, spark_rows):
        for name, a, b in zip(spark_rows[0], our_row, spark_row):
            if a != b and not (f"{name}:double" in schema and tpc.same_cell(a, b, DOUBLE_TOLERANCE)):
                return f"the row {our_row} is {spark_row} in Spark"
    return None


def check(suite, cache):
    queries, failures = tpc.queries(suite), 0
    with tpc.kernel() as run:
        tpc.load(run, tpc.tables(suite), cache)
        for number, query in queries.items():
            cell = f"q := spark.SQL({tpc.go_string(tpc.for_spark(query))})\nfmt.Println(q.Schema().SimpleString())\nq.Show(1000000, 0)"
            try:
                problem = difference(run(cell), (tpc.DATA / suite / "spark" / f"{number}.txt").read_text())
            except tpc.CellError as error:
                problem = str(error)
            if problem:
                failures += 1
                print(f"{suite} {number}: {problem}")
    print(f"{suite}, {'cached' if cache else 'from Parquet'}: {len(queries) - failures} of {len(queries)} give Spark's answer")
    return failures


if __name__ == "__main__":
    sys.exit(min(1, sum(check(suite, cache) for suite in sys.argv[1:] for cache in (False, True))))
