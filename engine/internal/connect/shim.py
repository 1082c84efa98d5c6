"""Runs on an executor, in Spark's Python worker: pipes a task's Arrow batches through the Go worker.

The client sends it with `settings`, in JSON, and Spark calls what `function` gives.
"""

import json
import os
import platform
import queue
import subprocess
import tempfile
import threading

import pyarrow as pa
from pyspark import SparkFiles, TaskContext

settings = json.loads(settings)


def through_worker(batches):
    """The batches that the worker makes of these."""
    if settings["taskFile"]:
        with open(SparkFiles.get(settings["taskFile"]), "rb") as file:
            task = file.read()
    else:
        task = settings["task"].encode()
    partition = TaskContext.get().partitionId()
    with tempfile.TemporaryFile() as failures:
        worker = subprocess.Popen(
            [SparkFiles.get(settings["worker"])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[failures.fileno()],
            env={"GOMAXPROCS": "2", **os.environ, "GOSPARK_PARTITION": str(partition), "GOSPARK_FAILURE": str(failures.fileno())},
        )
        problems = []
        feeder = threading.Thread(target=feed, args=(worker, task, batches, problems), daemon=True)
        feeder.start()
        try:
            try:
                if worker.stdout.peek(1):
                    yield from pa.ipc.open_stream(worker.stdout)
            except (OSError, pa.ArrowInvalid) as cut_short:
                problems.append(cut_short)
            worker.stdout.close()
            if worker.wait() != 0 and not (problems and worker.returncode == -9):
                failures.seek(0)
                raise RuntimeError(explain(failures.read(1 << 16).decode(errors="replace"), worker.returncode, partition))
            feeder.join()
            if problems:
                raise problems[0]
        finally:
            worker.kill()
            worker.wait()


def feed(worker, task, batches, problems):
    try:
        try:
            with worker.stdin as pipe:
                pipe.write(task)
                writer = None
                for batch in batches:
                    writer = writer or pa.ipc.new_stream(pipe, batch.schema)
                    writer.write_batch(batch)
                    pipe.flush()
        except BrokenPipeError:
            # The func wants no more rows, but Spark must see them all read.
            for _ in batches:
                pass
    except BaseException as problem:
        problems.append(problem)
        worker.kill()


def explain(said, status, partition):
    if said.startswith("<gospark "):
        return said
    cause = said.partition("\n\n")[0] or "it ended with status %d" % status
    return "<gospark FAILED_EXECUTE_UDF>In partition %d: The Go worker crashed: %s</gospark>" % (partition, cause)


def record(columns):
    columns = [c.combine_chunks() if isinstance(c, pa.ChunkedArray) else c for c in columns]
    return pa.RecordBatch.from_arrays(columns, ["_%d" % i for i in range(len(columns))])


def scalar(arguments):
    for batch in through_worker(record(a if isinstance(a, tuple) else [a]) for a in arguments):
        yield batch.column(0)


def until_none(items):
    while (item := items.get()) is not None:
        yield item


class Aggregate:
    """Spark calls this for each group, so one worker serves them all, until Spark lets go of it."""

    def __init__(self):
        self.groups = queue.SimpleQueue()
        self.results = through_worker(until_none(self.groups))

    def __call__(self, *columns):
        rows = record(columns).to_struct_array()
        self.groups.put(record([pa.ListArray.from_arrays([0, len(rows)], rows)]))
        return next(self.results).column(0)[0]

    def __del__(self):
        self.groups.put(None)
        self.results.close()


def describe(batches):
    for _ in batches:
        yield record([pa.array([platform.system() + "/" + platform.machine()])])


def function():
    return {"partition": through_worker, "scalar": scalar, "aggregate": Aggregate(), "describe": describe}[settings["mode"]]
