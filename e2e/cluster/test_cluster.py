"""The product against a real Spark cluster on loopback, which asks for a token."""

import json
import os
import signal
import subprocess
import unittest
from pathlib import Path

import support
from proxy import Proxy
from server import Server
from support import BIN, PATIENCE, ROOT, WALKTHROUGHS, execute, read_cells

CELLS = Path(__file__).parent / "cells"
# What cells that ask about the plan print is Spark's answer, not ours.
ABOUT_PLANS = ('"*(1) "', '"DeserializeToObject"')
server = Server(os.environ["GOSPARK_SPARK"])


def setUpModule():
    unittest.enterModuleContext(server)
    (server.folder / "data").symlink_to(WALKTHROUGHS / "data")


def gospark(*args, env=None):
    return subprocess.run([BIN / "gospark", *args], env={**os.environ, **(env or {})}, capture_output=True, text=True, timeout=PATIENCE)


class TestCase(support.TestCase):
    def kernel(self, url=server.url):
        return self.start_kernel(env={**os.environ, "SPARK_REMOTE": url})

    def proxy(self, **options):
        proxy = Proxy(server.port, **options)
        self.addCleanup(proxy.close)
        return proxy


class Answers(TestCase):
    def test_recorded_cases(self):
        every = os.environ.get("CASES_EVERY", "8")
        command = ["go", "test", "-count=1", "-timeout=60m", "-v", "-run=Cluster", "./engine", f"-cluster.every={every}"]
        done = subprocess.run(command, cwd=ROOT, env={**os.environ, "GOSPARK_TEST_CLUSTER": server.url}, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertNotIn("--- SKIP", done.stdout)

    def test_walkthroughs(self):
        for name in ("dataframes.gos", "datasets.gos"):
            _, client = self.kernel()
            self.expect(client, "spark.IsRemote()", "true")
            for cell in read_cells(WALKTHROUGHS / name):
                outcome = execute(client, cell.source)
                self.assertIn(cell.error or "", outcome.reply.get("evalue", ""))
                self.assertEqual(outcome.reply["status"], "error" if cell.error else "ok", outcome.reply)
                if not cell.error and not any(word in cell.source for word in ABOUT_PLANS):
                    self.assertEqual(outcome.text, cell.output)

    def test_cell_scripts(self):
        for script in sorted(CELLS.glob("*.gos")):
            with self.subTest(script.name):
                self.check_in_notebook(self.kernel()[1], script)


class Connection(TestCase):
    def test_every_way_to_name_a_cluster_reaches_it_and_shows_no_token(self):
        query = 'spark.SQL("SELECT java_method(\'java.lang.Math\', \'abs\', -3) AS n").Show(); fmt.Println(spark, spark.Conf().GetAll())'
        folder = self.folder()
        (folder / "init.gos").write_text(f'// %%\n%%init_spark\nlauncher.conf.set("spark.remote", "{server.url}")\n// %%\n{query}\n')
        for done in (
            gospark("--remote", server.url, "-e", query),
            gospark("-e", query, env={"SPARK_REMOTE": server.url}),
            gospark("-e", f'Builder().Master("local[2]").Remote("{server.url}").GetOrCreate(); {query}'),
            gospark("run", "--output", folder / "saved.ipynb", folder / "init.gos"),
        ):
            self.assertIn("|  3|", done.stdout, done.stderr)
            self.assertNotIn(server.token, done.stdout + done.stderr)
        self.assertNotIn(server.token, (folder / "saved.ipynb").read_text())

    def test_the_terminal_keeps_no_token_in_its_history(self):
        history = self.folder() / "history"
        terminal = self.terminal(columns=200, env={"GOSPARK_HISTORY": str(history)})
        terminal.send(f'Builder().Remote("{server.url}").GetOrCreate().Range(42).Count()\r')
        terminal.see_prompt(after=r"\n42")
        self.assertIn("token=***", history.read_text())
        self.assertNotIn(server.token, history.read_text())

    def test_a_wrong_token_is_refused_and_not_shown(self):
        done = gospark("-e", f'Builder().Remote("sc://localhost:{server.port}/;token=not-the-token").GetOrCreate().Range(1).Show()')
        self.assertIn("[CLUSTER_UNAUTHENTICATED]", done.stderr)
        self.assertNotIn("not-the-token", done.stdout + done.stderr)

    def test_tls_needs_a_certificate_that_is_trusted(self):
        certificate, key = self.folder() / "certificate.pem", self.folder() / "key.pem"
        request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost".split()
        subprocess.run([server.prefix / "bin" / "openssl", *request, "-out", certificate, "-keyout", key], check=True, capture_output=True)
        url, count = server.url_at(self.proxy(certificate=(certificate, key)).port, ";use_ssl=true"), "spark.Range(7).Count()"
        self.assertIn("[CLUSTER_TLS_FAILED]", gospark("--remote", url, "-e", count).stderr)
        self.assertEqual(gospark("--remote", url, "-e", count, env={"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(certificate)}).stdout, "7\n")
        self.assertIn("[CLUSTER_TLS_FAILED]", gospark("--remote", server.url + ";use_ssl=true", "-e", count).stderr)

    def test_a_cut_connection_loses_and_repeats_no_row(self):
        proxy = self.proxy(cut_after=3_000_000)
        check = """next := 0
            for id := range spark.Range(0, 3_000_000, 1, 6).As[int]().ToLocalIterator() {
                if id != next { break }
                next++
            }
            next"""
        done = gospark("--remote", server.url_at(proxy.port), "-e", check)
        self.assertEqual(done.stdout, "3000000\n", done.stderr)
        self.assertGreaterEqual(proxy.cuts, 5)

    def test_an_interrupt_ends_the_job_on_the_cluster(self):
        manager, client = self.kernel()
        self.expect(client, "kept := spark.Range(0, 10, 1, 2)", "")
        bars = []

        def interrupt_at_a_bar(message):
            if message["msg_type"] == "display_data":
                bars.append(message["content"]["data"]["text/plain"])
                manager.interrupt_kernel()

        reply = client.execute_interactive(support.ENDLESS_JOB, timeout=PATIENCE, output_hook=interrupt_at_a_bar)
        self.assertEqual(reply["content"]["ename"], "Interrupted")
        self.assertRegex(bars[0], r"Job \d+, stage \d+ \[.*\] 0/\d+ tasks")
        # This would wait for ever for a core.
        self.expect(client, "kept.Count()", "10")


class Losses(TestCase):
    """These leave the cluster the worse, so they sort last."""

    def test_a_job_survives_the_death_of_an_executor(self):
        _, client = self.kernel()
        reached, killed = self.folder() / "reached", self.folder() / "killed"
        self.expect(
            client,
            f"""weights := map[int]int{{0: 3, 1: 5, 2: 7, 7: 11}}
            func score(n int) (sum int) {{
                for ; n > 0; n /= 10 {{ sum += weights[n%10] }}
                return sum
            }}
            want := 0
            for n := range 100_000 {{ want += score(n) }}
            scores := spark.Range(0, 100_000, 1, 8).As[int]().Map(func(n int) int {{
                for n == 70_000 {{
                    if _, err := os.Stat({json.dumps(str(killed))}); err == nil {{ break }}
                    os.Symlink(strconv.Itoa(os.Getpid()), {json.dumps(str(reached))})
                    time.Sleep(10 * time.Millisecond)
                }}
                return score(n)
            }})""",
            "",
        )
        client.execute('got := scores.Agg(Sum("value")).First().GetLong(0)')
        support.wait_for(reached.is_symlink, lambda: "no worker reached the row")
        executors, process = server.executors(), int(os.readlink(reached))
        self.assertEqual(len(executors), 2)
        while process not in executors:
            process = int(subprocess.run(["ps", "-o", "ppid=", "-p", str(process)], capture_output=True, check=True).stdout)
        os.kill(process, signal.SIGKILL)
        killed.touch()
        self.expect(client, "got == int64(want) && want > 0", "true")

    def test_a_stopped_server_is_reported_and_the_variables_stay(self):
        _, client = self.kernel()
        self.expect(client, 'x := spark.Range(5).Count(); spark.Conf().Set("gospark.remote.retryTimeout", "1s")', "")
        reply = client.execute_interactive(
            support.ENDLESS_JOB, timeout=PATIENCE, output_hook=lambda message: message["msg_type"] == "display_data" and server.kill()
        )
        self.assertEqual(reply["content"]["ename"], "CLUSTER_UNAVAILABLE")
        self.assertEqual(execute(client, "spark.Range(5).Count()").reply["ename"], "CLUSTER_UNAVAILABLE")
        self.expect(client, "x", "5")
        self.expect(client, 'spark.Conf().Unset("spark.remote"); spark.Range(x).Count()', "5")
