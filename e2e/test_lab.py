"""Real JupyterLab in Chromium. It leaves screenshots in .tools/screenshots."""

import json

import nbformat

import browser
import support

NOTEBOOK = "jupyterapp.shell.currentWidget"
SCREENSHOTS = support.ROOT / ".tools" / "screenshots"
RIDES = """rides := spark.Range(100_000).SelectExpr("id % 52 AS week", "element_at(array('Oslo', 'Київ', '<b>$1 to $2'), int(id % 3) + 1) AS city",
\t"round((1 + id % 3) * (2 - cos(id % 52 / 8)) + rand(1), 2) AS km", "if(id % 2 = 0, NULL, id % 5) AS stars")
rides.Limit(4)"""


class Lab(support.TestCase):
    def setUp(self):
        self.notebooks = self.folder()
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
        notebook.metadata.kernelspec = {"name": "gospark", "display_name": "Go-Spark", "language": "go"}
        nbformat.write(notebook, self.notebooks / "test.ipynb")
        address = browser.start_lab(self, self.notebooks)
        self.page = browser.Page(self, height=3100)
        self.page.call("Page.navigate", url=address.format("test.ipynb"))
        self.wait_for_notebook()
        self.command("application:toggle-left-area")

    def wait_for_notebook(self):
        self.page.wait(f"!window.old && !document.querySelector('#jupyterlab-splash') && {NOTEBOOK}.sessionContext.session.kernel.connectionStatus == 'connected'")

    def wait_for_idle(self):
        self.page.wait(f"{NOTEBOOK}.sessionContext.kernelDisplayStatus == 'idle'")

    def command(self, name, **arguments):
        self.page.evaluate(f"void jupyterapp.commands.execute({json.dumps(name)}, {json.dumps(arguments)})")

    def type(self, code):
        self.page.click(".jp-Notebook .jp-Cell:last-child .cm-content")
        self.page.type(code)

    def run_cell(self, code):
        cells = self.page.count(".jp-Cell")
        self.type(code)
        self.page.press("Enter", browser.SHIFT)
        self.page.wait(f"document.querySelectorAll('.jp-Cell .cm-content').length > {cells}")

    def see_output(self, text):
        self.page.see(".jp-OutputArea-output", text)

    def test_a_working_session(self):
        self.wait_for_idle()
        self.see_a_table_a_chart_and_a_plan()
        self.complete()
        self.see_progress_and_interrupt()
        self.reload_in_mid_job()
        self.restart()

    def see_a_table_a_chart_and_a_plan(self):
        page = self.page
        self.run_cell(RIDES)
        page.see(".jp-OutputArea td", "<b>$1 to $2")
        page.see(".jp-OutputArea th small", "bigint")
        page.see(".jp-OutputArea td i", "NULL")
        self.run_cell('rides.Plot().Line("week", "km").By("city").Title("Distance")')
        page.see(".jp-RenderedVegaCommon5 canvas, .jp-RenderedVegaCommon5 svg")
        self.run_cell('rides.Join(rides.GroupBy("city").Agg(Max("km").Alias("most")), "city").Filter("km = most").Explain("analyze")')
        page.wait("document.querySelector('.jp-RenderedSVG img').naturalWidth > 200")
        self.assertIn("*(2)", page.evaluate("decodeURIComponent(document.querySelector('.jp-RenderedSVG img').src)"))
        self.run_cell("sc.Range(0, 9, 1, 3).MapToPair(func(x int64) (int64, int64) { return x % 2, x }).GroupByKey(2)")
        page.wait("decodeURIComponent(document.querySelector('.jp-OutputArea-executeResult .jp-RenderedSVG img').src).includes('ShuffledRDD')")

    def complete(self):
        self.type("rides.Grou")
        self.page.press("Tab")
        self.page.see(".jp-Completer-item", "GroupingSets")
        self.page.click(".jp-Completer-item[data-value=GroupBy]")
        self.page.see(".jp-Cell:last-child .cm-content", "rides.GroupBy")
        self.page.type('("city").Count().Count() * 111')
        self.page.press("Enter", browser.SHIFT)
        self.see_output("333")

    def see_progress_and_interrupt(self):
        self.run_cell(support.ENDLESS_JOB)
        self.page.see(".jp-OutputArea progress")
        self.page.screenshot(SCREENSHOTS / "light.png")
        self.page.click("[data-command='notebook:interrupt-kernel']")
        self.see_output("interrupted")
        self.assertEqual(self.page.count(".jp-OutputArea progress"), 0)
        self.command("apputils:change-theme", theme="JupyterLab Dark")
        self.page.wait("document.body.dataset.jpThemeLight == 'false' && !document.querySelector('#jupyterlab-splash')")

    def reload_in_mid_job(self):
        self.run_cell("kept := 1234\n" + support.ENDLESS_JOB)
        self.page.see(".jp-OutputArea progress")
        self.page.evaluate(f"{NOTEBOOK}.context.save().then(() => window.old = true)")
        self.page.call("Page.reload")
        self.wait_for_notebook()
        self.page.see(".jp-RenderedVegaCommon5 canvas, .jp-RenderedVegaCommon5 svg")
        self.page.screenshot(SCREENSHOTS / "dark.png")
        self.page.click("[data-command='notebook:interrupt-kernel']")
        self.run_cell("kept * 2")
        self.see_output("2468")

    def restart(self):
        self.page.evaluate(f"{NOTEBOOK}.sessionContext.statusChanged.connect((_, status) => window.restarted ||= status == 'restarting')")
        self.page.click("[data-command='notebook:restart-kernel']")
        self.page.click(".jp-Dialog .jp-mod-accept")
        self.page.wait("window.restarted")
        self.wait_for_idle()
        self.run_cell("kept")
        self.see_output("undefined: kept")
        self.run_cell("spark.Range(4321).Count()")
        self.page.see(".jp-OutputArea-executeResult", "4321")
