"""Runs the examples of Spark's DESCRIBE FUNCTION EXTENDED on Spark and on bin/gospark.

They are read from Spark on each run. Most must give Spark's schema and table, and the rest must be refused.
"""

import json
import logging
import os
import re
import subprocess
import tempfile
import unittest
import warnings
from collections import defaultdict
from pathlib import Path

GOSPARK = Path(__file__).resolve().parents[2] / "bin" / "gospark"
LEAST_SHARE = 0.7
EXAMPLE = re.compile(r"^\s*> (.*?);\s*$", re.S | re.M)
# What these give depends on chance, the clock, the user or a tie, so only their schemas can agree.
UNREPEATABLE = re.compile(
    r"\b((rand|randn|random|uuid|now|curdate|localtimestamp|unix_timestamp|user|session_user)\(\)|shuffle\(|uniform\(\w+, \w+\)"
    r"|mode\(\w+, false\)|current_(date|timestamp|user)\b|(hex|base64)\(aes_encrypt\((?!.*('ECB'|unhex)))",
    re.I,
)
# Spark does not promise the order of a set, so these tables are compared as sorted characters.
UNORDERED = re.compile(r"\bcollect_set\(|\(DISTINCT (?!.*WITHIN GROUP)", re.I)

RUNNER = """
var groups [][]string
content, _ := os.ReadFile(%s)
json.Unmarshal(content, &groups)
spark.Conf().Set("spark.sql.session.timeZone", "UTC")
for _, statements := range groups {
	session := spark.NewSession()
	for _, statement := range statements {
		answer := map[string]string{}
		if err := Try(func() {
			result := session.SQL(statement)
			answer["schema"] = result.Schema().TreeString()
			answer["table"] = result.ShowString(1000, 0)
		}); err != nil {
			answer = map[string]string{"error": err.Error()}
		}
		line, _ := json.Marshal(answer)
		fmt.Println(string(line))
	}
}
"""


def ask_spark():
    """For each function, its example statements with Spark's answers."""
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    def answer(session, statement):
        try:
            result = session.sql(statement)._jdf
            return {"sql": statement, "schema": result.schema().treeString(), "table": result.showString(1000, 0, False)}
        except (PySparkException, Py4JError) as error:
            return {"sql": statement, "error": str(error)}

    warnings.simplefilter("ignore", ResourceWarning)  # PySpark leaves a socket to the collector for each result.
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    with tempfile.TemporaryDirectory() as warehouse:
        spark = (
            SparkSession.builder.master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.shuffle.partitions", "2")
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.warehouse.dir", warehouse)
            .getOrCreate()
        )
        spark.sparkContext.setLogLevel("OFF")
        logging.disable()
        examples = {}
        for (name,) in spark.sql("SHOW SYSTEM FUNCTIONS").collect():
            description = "\n".join(row[0] for row in spark.sql(f"DESCRIBE FUNCTION EXTENDED `{name}`").collect())
            statements = EXAMPLE.findall(description)
            session = spark.newSession() if any(is_setup(statement) for statement in statements) else spark
            examples[name] = [answer(session, statement) for statement in statements]
        spark.stop()
    return examples


def ask_gospark(groups):
    """Our answer to each statement. Each group has a session of its own."""
    with tempfile.TemporaryDirectory() as folder:
        statements, script = Path(folder, "statements.json"), Path(folder, "run.gos")
        statements.write_text(json.dumps(groups))
        script.write_text(RUNNER % json.dumps(str(statements)))
        run = subprocess.run([GOSPARK, "run", script], capture_output=True, text=True, timeout=600, cwd=folder)
    if run.returncode != 0:
        raise AssertionError(run.stderr)
    return [json.loads(line) for line in run.stdout.split("\n") if line]


def is_setup(statement):
    return re.match(r"(SET|CREATE|DROP)\b", statement, re.I) is not None


def comparable(statement, answer):
    if UNREPEATABLE.search(statement):
        return answer["schema"]
    lines = answer["table"].split("\n")
    if UNORDERED.search(statement):
        return answer["schema"], sorted(answer["table"])
    return answer["schema"], lines if re.search(r"ORDER BY [^()]*$", statement, re.I) else sorted(lines)


def judge(theirs, ours):
    if "error" in ours:
        return "faulty" if re.search("INTERNAL_ERROR|JOB_FAILED", ours["error"]) else "refused"
    if "error" in theirs:
        return "different"
    return "same" if comparable(theirs["sql"], theirs) == comparable(theirs["sql"], ours) else "different"


def compare(examples):
    """Sort the queries by verdict. Those that follow a set-up statement that we refuse are refused with it."""
    answers = iter(ask_gospark([[example["sql"] for example in group] for group in examples.values()]))
    verdicts = defaultdict(list)
    for group in examples.values():
        refusal = None
        for theirs, ours in zip(group, answers):
            if is_setup(theirs["sql"]):
                refusal = ours if "error" in ours else None
            else:
                verdicts[judge(theirs, refusal or ours)].append((theirs, refusal or ours))
    return verdicts


def report(pairs):
    def text(answer):
        return answer.get("error", "")[:300] or answer["schema"] + answer["table"]

    return "".join(f"\n{theirs['sql']}\nSpark: {text(theirs)}\nGo-Spark: {text(ours)}\n" for theirs, ours in pairs)


class FunctionExamples(unittest.TestCase):
    def test_examples_give_sparks_answer_or_are_refused(self):
        verdicts = compare(ask_spark())
        counts = {verdict: len(pairs) for verdict, pairs in verdicts.items()}
        print(counts)
        wrong = verdicts["different"] + verdicts["faulty"]
        self.assertEqual(len(wrong), 0, report(wrong))
        self.assertGreaterEqual(counts["same"] / sum(counts.values()), LEAST_SHARE)
