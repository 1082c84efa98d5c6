"""Run the Go of a case against PySpark."""
import inspect
import re

from pyspark.sql import Column, DataFrame, Window, functions, types

TOKEN = re.compile(
    r'"(?:\\.|[^"\\])*"|`[^`]*`'
    r"|func\((?P<params>[\w, ]+) Column\) Column \{ return"
    r"|(?P<list>(?:\[\])+\w+\{)|(?P<map>map\[\w+\]\w+\{)|[{}]"
)
RENAMED = {"Except": "subtract", "As": "alias", "TimeWindow": "window"}
OPERATORS = {"Not": "__invert__", "Div": "__truediv__"}
OPERATORS.update({name: f"__{name.lower()}__" for name in "Eq Ne Lt Le Gt Ge Add Sub Mul Mod Pow And Or Neg".split()})


def to_python(line):
    closers = []

    def replace(token):
        text = token[0]
        if token["params"]:
            closers.append(")")
            return f"Lambda(lambda {token['params']}:"
        if token["map"] or token["list"] or text == "{":
            closers.append("}" if token["map"] else "]")
            return "{" if token["map"] else "["
        if text == "}":
            return closers.pop()
        return repr(text[1:-1]) if text[0] == "`" else text

    return TOKEN.sub(replace, line)


def member(target, name):
    """Find what Go calls name. A property is a method there, but for Window's bounds."""
    attributes = dir(DataFrame if isinstance(target, DataFrame) else target)  # that of a DataFrame would analyze it
    known = {attribute.replace("_", "").lower(): attribute for attribute in sorted(attributes) if attribute[0] != "_"}
    if isinstance(target, Column) and name in OPERATORS:
        found = getattr(target, OPERATORS[name])
    elif isinstance(target, DataFrame) and name == "Col":
        found = target.__getitem__
    else:
        found = getattr(target, RENAMED.get(name) or known[name.lower()])
    if inspect.isroutine(found):
        return lambda *args: wrap(found(*unwrap(args)))
    return found if target is Window else lambda: wrap(found)


class Wrapped:
    """A PySpark object that answers to Go's names."""

    def __init__(self, target):
        self.target = target

    def __getattr__(self, name):
        return member(self.target, name)


def wrap(value):
    return Wrapped(value) if type(value).__module__.startswith("pyspark") and not isinstance(value, types.Row) else value


def unwrap(value):
    if isinstance(value, dict):
        return {key: unwrap(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, (list, tuple)):
        return [unwrap(item) for item in value]
    return value.target if isinstance(value, Wrapped) else value


def column_lambda(body):
    def call(*columns):
        return unwrap(body(*map(wrap, columns)))

    call.__signature__ = inspect.signature(body)
    return call


class Scope(dict):
    """The variables of one file, over the names that cells have predeclared."""

    def __init__(self, spark):
        super().__init__(spark=Wrapped(spark), Window=Wrapped(Window), Lambda=column_lambda, true=True, false=False, nil=None)
        self.spark = spark

    def __missing__(self, name):
        return getattr(types, name)() if name.endswith("Type") else member(functions, name)

    def run(self, statement):
        for line in statement.split("\n"):
            name, declares, expression = line.partition(" := ")
            result = eval(to_python(expression if declares else line), self)
            if declares:
                self[name] = result
        return unwrap(result)
