"""The tour and the lessons under nbclient, and in the terminal."""

import os
import re

import nbformat
from nbclient import NotebookClient

import support

NOTEBOOKS = support.ROOT / "notebooks"


def answers(path):
    """A cell script's cells as (exercise, the rest of the title, source)."""
    parts = re.split(r"^// %% (\S+) ?(.*)\n", path.read_text(), flags=re.M)[1:]
    return list(zip(parts[::3], parts[1::3], parts[2::3]))


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


def printed(cell):
    return "".join(output.get("text", "") + output.get("evalue", "") for output in cell.outputs)


class Notebooks(support.TestCase):
    def check(self, number):
        """Runs a notebook as it is, and then gives each exercise its wrong answers and then its solution."""
        (path,) = NOTEBOOKS.glob(f"{number}-*.ipynb")
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        checks = {cell.source.split()[1]: cell for cell in notebook.cells if tagged(cell, "check")}
        expected = [(cell, f"Exercise {name} is not answered yet.*\nHint: \\w") for name, cell in checks.items()]
        solutions = answers(NOTEBOOKS / "solutions" / f"{number}.gos")
        self.assertEqual([name for name, _, _ in solutions], list(checks))
        added = []
        for name, _, solution in solutions:
            wrong = [(complaint, source) for exercise, complaint, source in answers(support.ROOT / "e2e" / "wrong_answers.gos") if exercise == name]
            self.assertTrue(wrong, f"exercise {name} has no wrong answer to reject")
            for complaint, source in [*wrong, (None, solution)]:
                check = nbformat.v4.new_code_cell(f"%check {name}", metadata={"tags": ["raises-exception"] if complaint else []})
                # A wrong answer is a change to the solution.
                added += [nbformat.v4.new_code_cell(solution), nbformat.v4.new_code_cell(source if complaint else ""), check]
                expected.append((check, f"is not right yet: .*{re.escape(complaint)}" if complaint else f"Exercise {name} is right.\n\\w"))
        notebook.cells += added
        folder = self.folder()
        client = NotebookClient(notebook, timeout=support.PATIENCE, resources={"metadata": {"path": folder}})
        client.execute(env={**os.environ, "TMPDIR": str(folder)})
        for cell, pattern in expected:
            self.assertRegex(printed(cell), pattern)
        for cell in notebook.cells:
            if tagged(cell, "raises-exception"):
                self.assertIn("error", [output.output_type for output in cell.outputs], cell.source)
        self.assertEqual(list(folder.iterdir()), [], "the notebook left files behind")


for notebook in NOTEBOOKS.glob("[0-9]-*.ipynb"):
    setattr(Notebooks, "test_" + notebook.stem.replace("-", "_"), lambda self, number=notebook.name[0]: self.check(number))


class Learn(support.TestCase):
    def test_the_tour_in_a_terminal(self):
        terminal = support.Terminal("learn", "tour", rows=60)
        self.addCleanup(terminal.process.close, force=True)
        terminal.see(r'A ten-minute tour(.|\n)*shout\("hello, spark"\)$')
        terminal.send("\x03")
        terminal.see_prompt()
        terminal.send("6 * 7\r")
        terminal.see_prompt(after="\n42")
        terminal.send("\r")
        terminal.see(r'shout\("hello, spark"\)$')
        for cell in range(2, 100):
            terminal.see(rf"In\[{cell}\]: \S")
            if "var longest" in terminal.text:
                break
            terminal.send("\r")
        terminal.send("\r")
        terminal.see(r"not answered yet(.|\n)*Hint:(.|\n)*var longest(.|\n)*\.\.\.:$")
        terminal.send('longest = rides.GroupBy("city").Agg(Max("km"))\r')
        terminal.see(r"not right yet: its columns(.|\n)*var longest(.|\n)*\.\.\.:$")
        terminal.send('longest = longest.ToDF("city", "km")\r')
        terminal.see_prompt(after=r"is right(.|\n)*end of the lesson(.|\n)*")
