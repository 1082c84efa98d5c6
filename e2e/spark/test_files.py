"""Exchanges files with Spark: Go-Spark reads what Spark wrote and writes it again, and Spark checks that nothing changed."""

import json
import os
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

GOSPARK = Path(__file__).resolve().parents[2] / "bin" / "gospark"
ZONE = "America/St_Johns"

FLAT = r"""
    id, id % 3 = 0 AS b, CAST(id % 256 - 128 AS TINYINT) AS i8, hash(id) AS i, IF(id % 97 = 0, xxhash64(id), id % 9) AS l, id * id AS rising,
    CAST(hash(id) / 7 AS FLOAT) AS f, xxhash64(id) / 3e9 AS d, CAST(hash(id) / 1000 AS DECIMAL(12, 4)) AS money,
    CAST(xxhash64(id) AS DECIMAL(20, 0)) * 1000000000.125 AS wide,
    element_at(array('a,b', 'say "hi"', 'back\\slash', 'two\nlines', 'Zoë 日本', '007', NULL), CAST(id % 7 + 1 AS INT)) AS s, md5(string(id)) AS unique,
    IF(id % 11 = 0, NULL, date_add(DATE'1960-01-01', CAST(id * 9 AS INT))) AS day,
    timestamp_micros(xxhash64(id) % 1000000000000000) AS at, make_timestamp_ntz(2024, 3, 10, 2, 30, id % 60) AS wall"""
NESTED = """
    array(id, NULL) AS list, map(string(id), array(id / 2)) AS entries, IF(id % 5 = 0, NULL, named_struct('x', id, 'y', IF(id % 2 = 0, '', NULL))) AS pair,
    unhex(md5(string(id))) AS bytes"""
ONLY_BINARY = "make_ym_interval(CAST(id AS INT), 1) AS months, make_dt_interval(CAST(id AS INT), 1, 2, 3.5) AS span"
ANCIENT = "add_months(DATE'0001-01-17', CAST(id * 7 AS INT)) AS ancient"

RUNNER = """
var copies []struct{ Name, From, To, Schema string }
json.Unmarshal([]byte(%s), &copies)
for _, c := range copies {
	reader := spark.Read().Format(c.From)
	if c.Schema != "" {
		reader = reader.Schema(c.Schema)
	}
	reader.Load(c.Name).Write().Format(c.To).Save(c.Name + "-copy")
}
"""


class FilesTest(unittest.TestCase):
    def test_rows_survive_a_trip_through_both(self):
        from pyspark.sql import SparkSession

        warnings.simplefilter("ignore", ResourceWarning)
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        spark = (SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false")
                 .config("spark.sql.warehouse.dir", str(folder / "warehouse")).getOrCreate())
        self.addCleanup(spark.stop)
        spark.sparkContext.setLogLevel("OFF")
        zones = spark._jvm.java.util.TimeZone
        self.addCleanup(zones.setDefault, zones.getDefault())
        zones.setDefault(zones.getTimeZone(ZONE))
        spark.conf.set("spark.sql.session.timeZone", ZONE)

        def rows(*columns):
            return spark.sql(f"SELECT {', '.join(columns)} FROM range(0, 3000, 1, 2)")

        flat, nested, everything = rows(FLAT), rows(FLAT, NESTED), rows(FLAT, NESTED, ONLY_BINARY, ANCIENT)
        micros = {"timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"}
        cases = [
            ("csv", "csv", flat, micros), ("json", "json", nested, micros), ("parquet", "parquet", everything, {}),
            ("orc", "parquet", everything, {}), ("orc", "parquet", everything, {"compression": "zlib", "orc.write.format": "0.11"}),
            ("orc", "parquet", everything, {"compression": "lz4", "orc.stripe.row.count": "500"}), ("orc", "parquet", everything, {"compression": "snappy"}),
        ]
        copies = []
        for i, (source, target, data, options) in enumerate(cases):
            data.write.format(source).options(**options).save(str(folder / str(i)))
            copies.append({"Name": str(folder / str(i)), "From": source, "To": target, "Schema": data.schema.toDDL() if source in ("csv", "json") else ""})
        done = subprocess.run([GOSPARK, "-e", RUNNER % json.dumps(json.dumps(copies))], env={**os.environ, "TZ": ZONE}, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

        def as_text(data):
            return sorted(row[0] for row in data.selectExpr("to_json(struct(*, unix_micros(at) AS micros))").collect())

        for copy, (source, target, data, options) in zip(copies, cases):
            with self.subTest(source=source, options=options):
                reader = spark.read.format(target).options(**({"escape": '"', "multiLine": True} if target == "csv" else {}))
                back = (reader.schema(data.schema) if copy["Schema"] else reader).load(copy["Name"] + "-copy")
                self.assertEqual(back.dtypes, data.dtypes)
                for got, want in zip(as_text(back), as_text(data), strict=True):
                    self.assertEqual(got, want)
