"""What the screen shows, and a terminal attached to a notebook."""

import re

import support

LEFT, UP = "\x1b[D", "\x1b[A"


class Screen(support.TestCase):
    def test_editing_wrapped_lines_of_wide_characters(self):
        terminal = self.terminal(columns=30)
        terminal.send('\x0clen([]rune("' + "日本語" * 6 + '"))')
        terminal.see(r'"\)\)$')
        terminal.send(LEFT * 18 + "x")
        terminal.see("x")
        self.assertEqual(terminal.text, 'In[1]: len([]rune("日本語x日\n本語日本語日本語日本語日本語"\n))')
        self.assertEqual((terminal.screen.cursor.y, terminal.screen.cursor.x), (0, 26))
        terminal.send("\r")
        terminal.see_prompt(after=r"\n19")

    def test_a_pasted_cell_taller_than_the_screen(self):
        terminal = self.terminal(rows=10)
        terminal.send("\x1b[200~sum := 0\n" + "".join(f"\tsum += {i}\n" for i in range(1, 101)) + "sum\x1b[201~")
        terminal.see(r"sum \+= 100\n  \.\.\.: sum$")
        terminal.send(UP * 101)
        terminal.see(r"^In\[1\]: sum := 0\n")
        terminal.send("\x1b[B" * 101 + "\r")
        terminal.see_prompt(after=r"\n5050")

    def test_a_goroutines_output_appears_above_the_prompt(self):
        terminal = self.terminal()
        gate = self.folder() / "gate"
        terminal.send(f'go func() {{ for {{ if _, err := os.Stat(`{gate}`); err == nil {{ break }}; time.Sleep(time.Millisecond) }}; fmt.Println("late") }}()\r')
        terminal.see(r"In\[2\]:$")
        terminal.send("half typed")
        terminal.see("half typed")
        gate.touch()
        terminal.see(r"\nlate\nIn\[2\]: half typed$")

    def test_progress_bars_leave_no_litter(self):
        terminal = self.terminal()
        terminal.send(support.ENDLESS_JOB + "\r")
        terminal.see(r"\] \d+/\d+ tasks")
        terminal.send("\x03")
        terminal.see_prompt()
        self.assertNotIn("tasks", terminal.text)

    def test_colours_unless_no_color(self):
        for env, coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
            terminal = self.terminal(env=env)
            terminal.send('func() { panic("x") }()\r')
            terminal.see(r"In\[2\]:$")
            colours = {cell.fg for row in terminal.screen.buffer.values() for cell in row.values()}
            self.assertEqual(len(colours) > 1, coloured, colours)


class Attach(support.TestCase):
    def cache_and_delete(self, name):
        """Code that caches a file and deletes it, so that nothing could compute it again."""
        path = self.folder() / "rows.csv"
        path.write_text("".join(f"{i}\n" for i in range(1, 101)))
        return f'{name} := spark.Read().Schema("n LONG").CSV(`{path}`).Cache(); {name}.Count(); os.Remove(`{path}`)', path

    def test_each_side_reads_what_the_other_cached(self):
        manager, client = self.start_kernel()
        code, path = self.cache_and_delete("fromNotebook")
        self.expect(client, code, "")
        self.assertFalse(path.exists())

        terminal = self.terminal("attach", rows=50)
        terminal.send('fromNotebook.Agg(Sum("n")).Show()\r')
        terminal.see(r"\|  5050\|(.|\n)*In\[3\]:$")
        code, path = self.cache_and_delete("fromTerminal")
        terminal.send(code + "\r")
        terminal.see(r"In\[4\]:$")
        self.assertFalse(path.exists())
        terminal.send("\x04")
        terminal.process.expect(support.pexpect.EOF)
        self.assertEqual(terminal.process.wait(), 0)

        self.assertIn("|  5050|", support.execute(client, 'fromTerminal.Agg(Sum("n")).Show()').text)

    def test_ctrl_c_withdraws_a_waiting_cell_and_spares_the_notebooks(self):
        manager, client = self.start_kernel(transport="ipc", ip=str(self.folder() / "k"))
        terminal = self.terminal("attach", manager.connection_file)

        def while_the_notebook_waits(_):
            terminal.send("x = -1\r")
            terminal.see("Waiting for another client")
            terminal.send("\x03")
            terminal.see_prompt(after="interrupted")
            client.input("7")

        outcome = support.execute(client, "x := 0; fmt.Scan(&x); x", allow_stdin=True, stdin_hook=while_the_notebook_waits)
        self.assertEqual(outcome.text, "7")
        terminal.send("x\r")
        terminal.see_prompt(after=r"\n7")

        manager.restart_kernel()
        terminal.send("x\r")
        terminal.process.expect(re.escape("the kernel has stopped or restarted"))
