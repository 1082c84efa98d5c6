#!/usr/bin/env python3
"""Rewrite the expected output in case files with what Apache Spark answers.

Usage: record.py FILE...      (needs pyspark; README.md describes the format)
"""
import contextlib
import io
import json
import logging
import re
import sys
from pathlib import Path

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

sys.dont_write_bytecode = True
import translate  # noqa: E402

SEPARATOR = "----"


def read_cases(path):
    """Yield (head, directive, statement) for each blank-line-separated block."""
    for block in re.split(r"\n{2,}", Path(path).read_text(encoding="utf-8").strip()):
        head = (block + "\n").partition(f"\n{SEPARATOR}\n")[0].strip()
        directive, _, statement = re.sub(r"\A(#.*\n)+", "", head).partition("\n")
        yield head, directive, statement


def sort_rows(table):
    """Sort the data lines of a show() table, leaving its frame and header."""
    lines = table.rstrip("\n").split("\n")
    return "\n".join(lines[:3] + sorted(lines[3:-1]) + lines[-1:])


def plain(value):
    """Give a result the form that Go's encoding/json writes."""
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def describe(df, directive):
    if directive == "exec":
        return ""
    if directive == "schema":
        return df._jdf.schema().treeString()
    if directive == "plan":
        return df._jdf.queryExecution().executedPlan().treeString()
    table = df._jdf.showString(1000, 0, False)
    return df._jdf.schema().catalogString() + "\n" + (table if directive == "ordered" else sort_rows(table))


def condition(error):
    try:
        return (error.java_exception if isinstance(error, Py4JJavaError) else error).getCondition()
    except (Py4JError, AttributeError):
        return None


def answer(scope, directive, statement):
    try:
        if not directive.startswith("go "):
            return describe(scope.spark.sql(statement), directive)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            result = scope.run(statement)
        if directive == "go print":
            return printed.getvalue() or json.dumps(plain(result), separators=(",", ":"), ensure_ascii=False)
        return describe(result, directive.removeprefix("go "))
    except (PySparkException, Py4JError) as error:
        return f"error: {condition(error)}"


def start_spark():
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.adaptive.enabled", "false")
        .config("spark.sql.shuffle.partitions", "4")
        .config("spark.sql.session.timeZone", "UTC")
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("OFF")
    logging.disable()
    return spark


def main(paths):
    spark = start_spark()
    for path in paths:
        scope = translate.Scope(spark.newSession())
        blocks = [
            f"{head}\n{SEPARATOR}\n{answer(scope, directive, statement)}".rstrip("\n")
            for head, directive, statement in read_cases(path)
        ]
        Path(path).write_text("\n\n".join(blocks) + "\n", encoding="utf-8", errors="replace")
        spark.catalog.clearCache()


if __name__ == "__main__":
    main(sys.argv[1:])
