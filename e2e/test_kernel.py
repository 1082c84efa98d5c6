"""The kernel, through Jupyter's client and libzmq."""

import os
import signal
import stat
import subprocess
import sys

import nbformat
import zmq
from jupyter_client.session import Session

import support
from support import PATIENCE, execute


class Walkthroughs(support.TestCase):
    def test_in_a_notebook(self):
        for walkthrough in support.WALKTHROUGHS.glob("*.gos"):
            with self.subTest(walkthrough.name):
                self.check_in_notebook(self.start_kernel(cwd=walkthrough.parent)[1], walkthrough)

    def test_with_run(self):
        for walkthrough in support.WALKTHROUGHS.glob("*.gos"):
            with self.subTest(walkthrough.name):
                self.check_with_run(support.BIN / "gospark", walkthrough)

    def test_run_saves_a_valid_notebook_that_runs_again(self):
        first, second = self.folder() / "first.ipynb", self.folder() / "second.ipynb"
        script = self.folder() / "job.gos"
        script.write_text('// %% parameters\nrows := 1\n// %%\nfmt.Println("rows:", rows)\nspark.Range(int64(rows))\n')
        for source, target, rows in ((script, first, 2), (first, second, 3)):
            command = [support.BIN / "gospark", "run", source, "--param", f"rows={rows}", "--output", target]
            subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE)
            notebook = nbformat.read(target, as_version=4)
            nbformat.validate(notebook)
            self.assertEqual(len(notebook.cells), 3)
            stream, table = notebook.cells[-1].outputs
            self.assertEqual(stream.text, f"rows: {rows}\n")
            self.assertIn("<table", table.data["text/html"])


class Transports(support.TestCase):
    def check_all_channels(self, manager, client):
        outcome = execute(client, "var n int; fmt.Scan(&n); n + 1", allow_stdin=True, stdin_hook=lambda _: client.input("41"))
        self.assertEqual(outcome.text, "42")
        client.control_channel.send(client.session.msg("kernel_info_request"))
        self.assertEqual(client.get_control_msg(timeout=PATIENCE)["content"]["implementation"], "gospark")
        with manager.connect_hb() as heart:
            heart.send(b"ping")
            self.assertTrue(heart.poll(PATIENCE * 1000))
            self.assertEqual(heart.recv(), b"ping")

    def test_tcp(self):
        self.check_all_channels(*self.start_kernel())

    def test_ipc_is_private_and_survives_a_kill(self):
        folder = self.folder()
        manager, client = self.start_kernel(transport="ipc", ip=str(folder / "k"))
        self.check_all_channels(manager, client)
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()], [0o600] * 5)
        manager.restart_kernel(now=True)
        client.wait_for_ready(timeout=PATIENCE)
        self.expect(client, "6 * 7", "42")

    def test_a_client_that_reconnects_gets_the_rest_of_its_cell(self):
        manager, client = self.start_kernel()
        gate = self.folder() / "gate"
        request = client.execute(f"for {{ if _, err := os.Stat(`{gate}`); err == nil {{ break }}; time.Sleep(time.Millisecond) }}; x := 7; x")
        while client.get_iopub_msg(timeout=PATIENCE)["msg_type"] != "execute_input":
            pass
        client.stop_channels()
        again = manager.client()
        again.start_channels()
        self.addCleanup(again.stop_channels)
        self.assertEqual(again.get_iopub_msg(timeout=PATIENCE)["msg_type"], "iopub_welcome")
        gate.touch()
        result = again.get_iopub_msg(timeout=PATIENCE)
        self.assertEqual((result["parent_header"]["msg_id"], result["content"]["data"]), (request, {"text/plain": "7"}))
        self.expect(again, "x", "7")

    def test_two_clients_with_one_identity_each_get_their_replies(self):
        manager, first = self.start_kernel()
        second = self.connect(manager)
        for client in (first, second, first):
            self.assertEqual(client.comm_info(reply=True, timeout=PATIENCE)["content"]["status"], "ok")

    def test_forged_replayed_and_malformed_messages_run_nothing(self):
        manager, client = self.start_kernel()
        self.expect(client, "runs := 0", "")
        session, forger = Session(key=manager.session.key), Session(key=b"wrong")
        increment = {"code": "runs++"}
        genuine = session.serialize(session.msg("execute_request", increment))
        not_json = [b"{", b"{}", b"{}", b"{}"]
        with manager.connect_shell(identity=b"raw") as shell:
            for frames in (
                genuine,
                genuine,
                forger.serialize(forger.msg("execute_request", increment)),
                Session(key=b"").serialize(forger.msg("execute_request", increment)),
                [b""],
                genuine[:4],
                [b"<IDS|MSG>", session.sign(not_json), *not_json],
            ):
                shell.send_multipart(frames)
            session.send(shell, "kernel_info_request", {})
            replies = []
            while "kernel_info_reply" not in replies:
                self.assertTrue(shell.poll(PATIENCE * 1000))
                replies.append(session.recv(shell, mode=zmq.NOBLOCK)[1]["msg_type"])
        self.assertEqual(replies, ["execute_reply", "kernel_info_reply"])
        self.expect(client, "runs", "1")


class Lifetime(support.TestCase):
    def test_interrupt_keeps_variables_and_restart_forgets_them(self):
        manager, client = self.start_kernel()
        self.expect(client, "x := 7", "")
        for mode in ("signal", "message"):
            manager.kernel_spec.interrupt_mode = mode
            reply = client.execute_interactive(
                'fmt.Println("begun"); for {}',
                timeout=PATIENCE,
                output_hook=lambda message: message["msg_type"] == "stream" and manager.interrupt_kernel(),
            )
            self.assertEqual(reply["content"]["ename"], "Interrupted")
            self.expect(client, "x", "7")
        manager.restart_kernel()
        client.wait_for_ready(timeout=PATIENCE)
        self.assertIn("undefined: x", execute(client, "x").reply["evalue"])

    def test_the_kernel_exits_when_its_parent_is_killed(self):
        launch = (
            "import time; from jupyter_client.manager import start_new_kernel;"
            "manager, client = start_new_kernel(kernel_name='gospark'); client.execute('for {}');"
            "print('ready', flush=True); time.sleep(1000)"
        )
        with subprocess.Popen([sys.executable, "-c", launch], stdout=subprocess.PIPE, env={**os.environ, "TMPDIR": str(self.folder())}) as parent:
            parent.stdout.readline()
            parent.send_signal(signal.SIGKILL)
            # The kernel shares the pipe, which therefore ends only when it has exited.
            self.assertEqual(parent.communicate(timeout=PATIENCE)[0], b"")

    def test_a_long_job_shows_progress_and_then_clears_it(self):
        manager, client = self.start_kernel()
        displays = []

        def watch(message):
            if message["msg_type"].endswith("display_data"):
                displays.append(message["content"])
                manager.interrupt_kernel()

        client.execute_interactive(support.ENDLESS_JOB, timeout=PATIENCE, output_hook=watch)
        self.assertRegex(displays[0]["data"]["text/plain"], r"Job \d+, stage \d+ \[.*\] \d+/\d+ tasks")
        self.assertEqual((displays[-1]["data"], displays[-1]["transient"]), ({}, displays[0]["transient"]))
