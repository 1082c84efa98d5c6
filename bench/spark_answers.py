"""Records Apache Spark's answer to each TPC query beside the data, for check_answers.py."""

import sys

import tpc


def main(suites):
    for suite in suites:
        session = tpc.pyspark().newSession()
        for name, path in tpc.tables(suite).items():
            session.read.parquet(str(path)).createOrReplaceTempView(name)
        folder = tpc.DATA / suite / "spark"
        folder.mkdir(exist_ok=True)
        for number, query in tpc.queries(suite).items():
            answer = folder / f"{number}.txt"
            if not answer.exists():
                frame = session.sql(tpc.for_spark(query))._jdf
                answer.write_text(frame.schema().catalogString() + "\n" + frame.showString(1_000_000, 0, False))


if __name__ == "__main__":
    main(sys.argv[1:])
