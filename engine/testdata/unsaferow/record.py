"""Records the UnsafeRow that Apache Spark builds for each query of rows.txt, below that query.

Run it as engine/testdata/README.md says of record.py, with no arguments.
"""
from pathlib import Path

from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[1]").config("spark.sql.session.timeZone", "UTC").config("spark.ui.enabled", False).getOrCreate()
path = Path(__file__).with_name("rows.txt")
blocks = []
for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
    name, query = block.splitlines()[:2]
    row = spark.sql(query)._jdf.queryExecution().executedPlan().executeCollect()[0]
    blocks.append("\n".join([name, query, bytes(row.getBytes()).hex(" ", -8)]))
path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
