"""The TPC suites that tpcdata writes, and a Go-Spark kernel and a PySpark session to run them in."""

import contextlib
import functools
import json
import math
import os
import re
import subprocess
import tempfile
from decimal import Decimal, InvalidOperation
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "bench" / "data"


def tables(suite):
    return {path.stem: path for path in sorted((DATA / suite).glob("*.parquet"))}


def queries(suite):
    """Each query by its number, in DuckDB's dialect."""
    lines = (DATA / suite / "queries.json").read_text().splitlines()
    return {entry["query_nr"]: entry["query"].strip().rstrip(";") for entry in map(json.loads, lines)}


def for_spark(query):
    return re.sub(r'"([^"]*)"', r"`\1`", query)


def go_string(text):
    return json.dumps(str(text), ensure_ascii=False)


def table_cells(shown):
    """The header and rows of a table that Show printed."""
    return [[cell.rstrip() for cell in line.split("|")[1:-1]] for line in shown.splitlines() if line.startswith("|")]


def same_cell(a, b, tolerance):
    if a == b:
        return True
    try:
        return math.isclose(Decimal(a), Decimal(b), rel_tol=tolerance, abs_tol=tolerance)
    except InvalidOperation:
        return False


class CellError(Exception):
    pass


@contextlib.contextmanager
def kernel():
    """Yields a function that runs a cell and returns what it printed."""
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import KernelManager

    with tempfile.TemporaryDirectory() as prefix:
        subprocess.run([ROOT / "bin" / "gospark-kernel", "install", "--prefix", prefix], check=True, capture_output=True)
        specs = KernelSpecManager(kernel_dirs=[f"{prefix}/share/jupyter/kernels"])
        manager = KernelManager(kernel_name="gospark", kernel_spec_manager=specs)
        manager.start_kernel()
        client = manager.client()
        client.start_channels()
        client.wait_for_ready(timeout=60)

        def run(code):
            messages = []
            reply = client.execute_interactive(code, output_hook=messages.append, store_history=False)["content"]
            if reply["status"] != "ok":
                raise CellError(reply["evalue"])
            return "".join(m["content"]["text"] for m in messages if m["content"].get("name") == "stdout")

        try:
            yield run
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


@functools.cache
def pyspark():
    """The process's one PySpark session, on all cores."""
    from pyspark.sql import SparkSession

    spark = (
        SparkSession.builder.master("local[*]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.memory", "6g")
        .config("spark.driver.maxResultSize", "0")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", 2 * os.cpu_count())
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("OFF")
    return spark


def load(run, paths, cache):
    """Makes each table a view, and a variable of the same name."""
    for name, path in paths.items():
        run(f"{name} := spark.Read().Parquet({go_string(path)})\n{name}.CreateOrReplaceTempView({go_string(name)})")
        if cache:
            run(f"{name}.Cache().Count()")
