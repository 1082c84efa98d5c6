"""Starts a Spark Connect server on loopback, with two executor processes, and stops all of them."""

import os
import secrets
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

# Only turns a hang into a failure.
PATIENCE = 300
# Short runs gain nothing from the JVM's second compiler or a parallel collector.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """prefix is a conda environment with pyspark and a JDK. Relative paths start in the server's folder."""

    def __init__(self, prefix, jvm_options=QUICK_JVM):
        self.prefix, self.jvm_options = Path(prefix), jvm_options
        self.port, self.token = free_port(), secrets.token_hex(16)
        self.url = self.url_at(self.port)

    def url_at(self, port, parameters=""):
        return f"sc://localhost:{port}/;token={self.token}{parameters}"

    def __enter__(self):
        self.temporary = tempfile.TemporaryDirectory(prefix="gospark-cluster-", ignore_cleanup_errors=True)
        self.folder = Path(self.temporary.name)
        # The executors work inside SPARK_HOME, so it is a folder of links.
        home, installed = self.folder / "home", next(self.prefix.glob("lib/python3*/site-packages/pyspark"))
        home.mkdir()
        for name in ("bin", "jars", "python"):
            (home / name).symlink_to(installed / name)
        settings = {
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": self.port,
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.log.level": "ERROR",
            "spark.sql.shuffle.partitions": 4,
            "spark.sql.session.timeZone": "UTC",
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.cores.max": 2,
        }
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("SPARK_")},
            "JAVA_HOME": str(self.prefix / "lib" / "jvm"),
            "JAVA_TOOL_OPTIONS": self.jvm_options,
            "PYSPARK_PYTHON": str(self.prefix / "bin" / "python"),
            "SPARK_CONNECT_AUTHENTICATE_TOKEN": self.token,
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_DIRS": str(self.folder),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_SCALA_VERSION": "2.13",
        }
        command = [home / "bin" / "spark-submit", "--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
        command += ["--master", "local-cluster[2,1,1024]", "--driver-memory", "2g"]
        command += [word for name, value in settings.items() for word in ("--conf", f"{name}={value}")] + ["spark-internal"]
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log, start_new_session=True)
        try:
            self.await_port()
        except BaseException:
            self.__exit__()
            raise
        return self

    def await_port(self):
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.2)
        raise RuntimeError("Spark did not start:\n" + (self.folder / "log").read_text()[-4000:])

    def descendants(self):
        """The command of each process that the server started, by its id."""
        listing = subprocess.run(["ps", "-Aww", "-o", "pid=,ppid=,args="], capture_output=True, text=True, check=True).stdout
        processes = [line.split(None, 2) for line in listing.splitlines()]
        found, parents = {}, {self.process.pid}
        while children := {int(p[0]): p[-1] for p in processes if int(p[1]) in parents}:
            found.update(children)
            parents = set(children)
        return found

    def executors(self):
        return sorted(pid for pid, command in self.descendants().items() if "CoarseGrainedExecutorBackend" in command)

    def kill(self):
        if self.process.poll() is not None:
            return
        # Python's workers leave the server's process group.
        others = self.descendants()
        os.killpg(self.process.pid, signal.SIGKILL)
        for pid in others:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        self.process.wait()

    def __exit__(self, *_):
        self.kill()
        self.temporary.cleanup()
