"""Installs outside the checkout, which must run with no Go on the PATH."""

import os
import shutil
import subprocess
import unittest
from unittest import mock

import support


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise AssertionError(f"{command} failed:\n{done.stdout}")
    return done.stdout


class Install(support.TestCase):
    def check_installation(self, prefix):
        work = self.folder() / "walkthroughs"
        shutil.copytree(support.WALKTHROUGHS, work)
        bare = {"PATH": str(prefix / "bin"), "HOME": str(self.folder())}
        self.assertIsNone(shutil.which("go", path=bare["PATH"]))
        self.check_with_run(prefix / "bin" / "gospark", work / "dataframes.gos", env=bare)
        with mock.patch.dict(os.environ, JUPYTER_DATA_DIR=str(prefix / "share" / "jupyter")):
            manager, client = self.start_kernel(cwd=work, env=bare)
        self.assertTrue(os.path.samefile(manager.kernel_spec.argv[0], prefix / "bin" / "gospark-kernel"))
        self.check_in_notebook(client, work / "dataframes.gos")

    def test_from_the_release_archive(self):
        archive = run("make", "--silent", "dist", cwd=support.ROOT).splitlines()[-1]
        prefix = self.folder() / "my tools"
        prefix.mkdir()
        run("tar", "-xzf", support.ROOT / archive, "-C", prefix, "--strip-components=1")
        run(prefix / "bin" / "gospark-kernel", "install", "--prefix", prefix)
        self.check_installation(prefix)

    @unittest.skipUnless((support.ROOT / ".git").exists(), "this is not a git checkout")
    def test_from_a_clone(self):
        clone, prefix = self.folder() / "clone", self.folder() / "my tools"
        run("git", "clone", "--quiet", support.ROOT.as_uri(), clone)
        run("make", "install", f"PREFIX={prefix}", cwd=clone)
        shutil.rmtree(clone)
        self.check_installation(prefix)
