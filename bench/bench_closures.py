"""Go funcs in cells: lifted ones against their column forms, and RDD programs against PySpark's and against themselves compiled."""

import contextlib
import subprocess
import tempfile
import time

import tpc
from harness import PEERS, medians, print_header, print_row, shown_rows, timed_cell

ROWS = 10_000_000
TRANSACTIONS = tpc.ROOT / "bench" / "data" / f"transactions-{ROWS}.csv"

SALES = f"""
type Sale struct {{
    ID     int64
    Region string
    Price  float64
    Units  int64
}}
type Line struct {{
    ID    int64
    Total float64
}}
sales := spark.Range({ROWS}).SelectExpr("id", "'region ' || pmod(hash(id), 20) AS region", "pmod(hash(id, 1), 100000) / 100 AS price",
    "CAST(pmod(hash(id, 2), 50) AS BIGINT) AS units").As[Sale]().Cache()
sales.Count()
"""

# Each has a form with a func and one with columns.
DATASET_CASES = {
    "Filter on a number": (
        "sales.Filter(func(s Sale) bool { return s.Units > 40 }).GroupBy().Count()",
        'sales.Filter(Col("units").Gt(40)).GroupBy().Count()',
    ),
    "Filter on a string and a float": (
        'sales.Filter(func(s Sale) bool { return s.Region == "region 7" && s.Price < 500 }).Agg(Sum("units"))',
        'sales.Filter(Col("region").Eq("region 7").And(Col("price").Lt(500))).Agg(Sum("units"))',
    ),
    "Map to a struct": (
        'sales.Map(func(s Sale) Line { return Line{s.ID * 2, s.Price * float64(s.Units)} }).Agg(Max("ID"), Sum("Total"))',
        'sales.Select(Col("id").Mul(2).Alias("ID"), Col("price").Mul(Col("units")).Alias("Total")).Agg(Max("ID"), Sum("Total"))',
    ),
}


def datasets(run):
    run(SALES)
    print_header("Lifted Dataset funcs on 10M cached rows (target: at most 1.2x)", ["Case", "Func ms", "Columns ms", "Ratio", "Answers"])
    agreed = True
    for name, forms in DATASET_CASES.items():
        func, columns = medians([lambda form=form: timed_cell(run, f"result := {form}") for form in forms], 7)
        same = shown_rows(run, forms[0]) == shown_rows(run, forms[1])
        print_row([name, func, columns, f"{func / columns:.2f}x", "agree" if same else "DIFFER"])
        agreed &= same
    with tempfile.TemporaryDirectory() as folder:
        path = tpc.go_string(f"{folder}/sales")
        plan = run(
            f"sales.Limit(1000).Write().Parquet({path})\nsales.Unpersist()\n"
            f"spark.Read().Parquet({path}).As[Sale]().Filter(func(s Sale) bool {{ return s.Units > 40 }}).Explain()"
        )
    pushed = plan.partition("PushedFilters: ")[2].partition("]")[0] + "]"
    print(f"\nThe Parquet scan under the first func has the pushed filters {pushed}")
    return agreed and "GreaterThan(units,40)" in pushed


def doubled(sc):
    return sc.range(10_000_000).map(lambda x: x * 2).filter(lambda x: x % 3 == 0).count()


def keyed(sc):
    sums = sc.range(5_000_000).map(lambda x: (x % 1000, x)).filter(lambda pair: pair[1] > 100).reduceByKey(lambda a, b: a + b)
    return sums.map(lambda pair: pair[0] * pair[1]).sum()


def legacy(sc):
    raw = sc.textFile(str(TRANSACTIONS))
    header = raw.first()
    fields = raw.filter(lambda line: line != header).map(lambda line: line.split(",")).filter(lambda f: len(f) == 4)
    txns = fields.map(lambda f: (int(f[0]), f[1].strip(), float(f[2]), f[3].strip()))
    amounts = txns.filter(lambda t: t[1] == "RU" and t[3] == "success").map(lambda t: (t[0], t[2])).groupByKey()
    return amounts.mapValues(sum).filter(lambda pair: pair[1] > 10000).count()


def loop(sc):
    def collatz(n):
        steps = 0
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        return steps

    return sc.range(1, 1_000_000).map(collatz).sum()


# Each is PySpark's form of the Go program of its name in closures/programs.go.
PROGRAMS = {
    doubled: ("10M numbers doubled, filtered and counted", 100),
    keyed: ("5M numbers keyed, filtered and summed by key", 100),
    legacy: ("The legacy script on 10M lines", 10),
    loop: ("A func with a loop on 1M numbers", 10),
}


def write_transactions():
    import duckdb

    TRANSACTIONS.parent.mkdir(exist_ok=True)
    partial = TRANSACTIONS.with_suffix(".partial")
    duckdb.sql(f"""
        SELECT hash(i, 'user') % 100000 AS user_id, ['RU', 'US', 'DE', 'KZ', 'FR'][1 + (hash(i // 3, 'country') % 5)::INT] AS country,
            (hash(i * 7, 'amount') % 200000 / 100)::DECIMAL(6, 2) AS amount, if(hash(i * 11, 'status') % 10 < 7, 'success', 'failed') AS status
        FROM range({ROWS}) numbers(i)""").write_csv(str(partial))
    partial.rename(TRANSACTIONS)


@contextlib.contextmanager
def compiled_programs():
    """Yields a function that runs a program in a process of its own, and returns what that printed."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["go", "build", "-o", f"{folder}/closures", "./bench/closures"], cwd=tpc.ROOT, check=True)
        with subprocess.Popen([f"{folder}/closures", TRANSACTIONS], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

            def run(name):
                print(name, file=process.stdin, flush=True)
                return process.stdout.readline()

            yield run


def rdds(run, run_compiled):
    run((tpc.ROOT / "bench" / "closures" / "programs.go").read_text().removeprefix("package main"))
    print_header("RDD programs (target: within 3x of compiled)", ["Program", "Cell, first run ms", "Cell ms", "Compiled ms", "PySpark ms", "Cell over compiled", "Speed-up", "Target", "Answers"])
    agreed = True
    for program, (title, target) in PROGRAMS.items():
        answers = set()

        def timed(printed):
            took, answer = printed.split()
            answers.add(int(answer))
            return float(took)

        def in_cell():
            return timed(run(f'timeProgram(sc, "{program.__name__}", {tpc.go_string(str(TRANSACTIONS))})'))

        def in_pyspark():
            sc, started = tpc.pyspark().sparkContext, time.perf_counter()
            answers.add(program(sc))
            return time.perf_counter() - started

        first = 1000 * in_cell()
        cell, compiled = medians([in_cell, lambda: timed(run_compiled(program.__name__))], 3)
        (pyspark,) = medians([in_pyspark], 1) if "pyspark" in PEERS else [None]
        print_row([title, first, cell, compiled, pyspark or "not run", f"{cell / compiled:.2f}x", f"{pyspark / cell:.0f}x" if pyspark else "", f"{target}x", "agree" if len(answers) == 1 else "DIFFER"])
        agreed &= len(answers) == 1
    return agreed


def run():
    if not TRANSACTIONS.exists():
        write_transactions()
    with tpc.kernel() as cell, compiled_programs() as compiled:
        return datasets(cell) & rdds(cell, compiled)
