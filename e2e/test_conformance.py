"""Jupyter's own kernel test suite."""

import jupyter_kernel_test

import support  # noqa: F401  (installs the kernelspec)


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "gospark"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "oops")'
    code_generate_error = 'panic("oops")'
    code_execute_result = [
        {"code": "6 * 7", "result": "42"},
        {"code": 'strings.ToUpper("go")', "result": "GO"},
        {"code": "spark.Range(2)", "mime": "text/html"},
    ]
    code_display_data = [{"code": "%%sql\nselect 1; select 2", "mime": "text/html"}]
    completion_samples = [
        {"text": "strings.HasP", "matches": {"HasPrefix"}},
        {"text": "spark.Range(3).PrintSch", "matches": {"PrintSchema"}},
        {"text": "%tim", "matches": {"%time", "%timeit"}},
    ]
    complete_code_samples = ["1", "x := 1", "func f() {\n}", "!ls"]
    incomplete_code_samples = ["func f() {", "x := `a", "spark.Range(3).", "%%sql\nselect"]
    invalid_code_samples = ["f(]", 'x := "a']
    code_inspect_sample = "strings.Repeat"
    code_history_pattern = "6 ? 7"
    supported_history_operations = ("tail", "range", "search")


class Welcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "gospark"
    support_iopub_welcome = True
