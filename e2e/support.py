"""What the tests share: a private Jupyter set-up, clients, terminals and cell scripts."""

import atexit
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from dataclasses import dataclass, field
from pathlib import Path

import pexpect
import pyte
from jupyter_client.manager import KernelManager

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / "bin"
WALKTHROUGHS = ROOT / "e2e" / "walkthroughs"
# Only turns a hang into a failure.
PATIENCE = 120
ENDLESS_JOB = 'spark.Range(1 << 50).Filter("id * 7 % 13 = 14").Count()'

SANDBOX = Path(tempfile.mkdtemp(prefix="gospark-e2e-"))
atexit.register(shutil.rmtree, SANDBOX, ignore_errors=True)
for name in ("JUPYTER_PATH", "SPARK_REMOTE", "NO_COLOR"):
    os.environ.pop(name, None)
os.environ.update(
    JUPYTER_DATA_DIR=str(SANDBOX / "jupyter"),
    JUPYTER_RUNTIME_DIR=str(SANDBOX / "runtime"),
    JUPYTER_PREFER_ENV_PATH="0",
    GOSPARK_HISTORY=str(SANDBOX / "history"),
    TERM="xterm",
)
subprocess.run([BIN / "gospark-kernel", "install", "--user"], check=True, capture_output=True)


@dataclass
class Outcome:
    reply: dict = None
    messages: list = field(default_factory=list)

    def contents(self, kind):
        return [m["content"] for m in self.messages if m["msg_type"] == kind]

    @property
    def text(self):
        """Standard output, and then the result."""
        parts = [c["text"] for c in self.contents("stream") if c["name"] == "stdout"]
        parts += [c["data"]["text/plain"] for c in self.contents("execute_result")]
        return "".join(parts).rstrip("\n")


def execute(client, code, **options):
    outcome = Outcome()
    reply = client.execute_interactive(code, timeout=PATIENCE, output_hook=outcome.messages.append, **options)
    outcome.reply = reply["content"]
    return outcome


@dataclass
class Cell:
    source: str
    output: str
    error: str


def read_cells(path):
    """The cells of a walkthrough, with what their closing comments expect."""
    for source in re.split(r"^// %%.*\n", path.read_text(), flags=re.M)[1:]:
        output = source.partition("// Output:\n")[2]
        error = re.search(r"^// Error: (.*)$", source, flags=re.M)
        yield Cell(source, re.sub(r"^// ?", "", output, flags=re.M).rstrip("\n"), error and error[1])


def wait_for(condition, describe):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(describe())
        time.sleep(0.02)


class Terminal:
    """gospark on a pseudo-terminal, with the screen that a user would see."""

    def __init__(self, *args, columns=80, rows=24, env=None):
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.process = pexpect.spawn(
            str(BIN / "gospark"), list(args), dimensions=(rows, columns), env={**os.environ, **(env or {})}
        )
        self.process.delaybeforesend = None

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip("\n")

    def send(self, keys):
        self.process.send(keys.encode())

    def wait(self, condition):
        def settled():
            try:
                while True:
                    self.stream.feed(self.process.read_nonblocking(1 << 16, timeout=0.02))
            except pexpect.TIMEOUT:
                return condition()

        wait_for(settled, lambda: "the screen shows:\n" + self.text)

    def see(self, pattern):
        self.wait(lambda: re.search(pattern, self.text))

    def see_prompt(self, after=""):
        self.see(after + r"\nIn\[\d+\]:$")


class TestCase(unittest.TestCase):
    maxDiff = None

    def folder(self):
        return Path(tempfile.mkdtemp(dir=SANDBOX))

    def start_kernel(self, cwd=None, env=None, **settings):
        manager = KernelManager(kernel_name="gospark", **settings)
        manager.start_kernel(cwd=cwd or self.folder(), env=env or os.environ)
        self.addCleanup(manager.shutdown_kernel)
        return manager, self.connect(manager)

    def connect(self, manager):
        client = manager.client()
        client.start_channels()
        self.addCleanup(client.stop_channels)
        client.wait_for_ready(timeout=PATIENCE)
        return client

    def terminal(self, *args, **options):
        terminal = Terminal(*args, **options)
        self.addCleanup(terminal.process.close, force=True)
        terminal.see_prompt()
        return terminal

    def expect(self, client, code, text):
        outcome = execute(client, code)
        self.assertEqual((outcome.reply["status"], outcome.text), ("ok", text), outcome.reply)

    def check_in_notebook(self, client, walkthrough):
        for cell in read_cells(walkthrough):
            if cell.error:
                self.assertIn(cell.error, execute(client, cell.source).reply.get("evalue", ""))
            else:
                self.expect(client, cell.source, cell.output)

    def check_with_run(self, gospark, walkthrough, env=None):
        done = subprocess.run(
            [gospark, "run", walkthrough.name],
            cwd=walkthrough.parent, env=env, capture_output=True, text=True, timeout=PATIENCE,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        cells = list(read_cells(walkthrough))
        # Show ends a table with an empty line, which a cell's expected output leaves out.
        expected = r"\n+".join(re.escape(cell.output) for cell in cells if cell.output)
        self.assertRegex(done.stdout, rf"\A{expected}\n*\Z")
        for cell in cells:
            self.assertIn(cell.error or "", done.stderr)
