"""Types a page's examples as a reader would, but in this process, and returns what they print."""

import ast
import io
import shlex
import subprocess
from contextlib import redirect_stdout

import duckdb

from tests.support.command import run_command
from tests.support.pages import Example, commands, words

# An example that would install or fetch something must be marked, and never runs by mistake.
_PROGRAMS = ("plexmine", "duckdb", "cat", "head")


class Reader:
    def __init__(self):
        self._names = {"__name__": "__main__"}

    def run(self, example: Example) -> str:
        if example.language == "python":
            return self._python(example.code)
        if example.language == "sql":
            return _plexmine("sql", "demo.duckdb", example.code)
        return "".join(map(_shell, commands(example.code)))

    def _python(self, code):
        """Shows the last expression, as a notebook does."""
        *first, last = ast.parse(code).body
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(ast.Module(first, []), "<example>", "exec"), self._names)
            exec(compile(ast.Interactive([last]), "<example>", "single"), self._names)
        return printed.getvalue()


def _shell(command):
    assert command.split()[0] in _PROGRAMS, f"Mark it with <!-- not run: why -->: {command}"
    if command.startswith(("plexmine", "duckdb")) and not _has_operator(command):
        program, *arguments = words(command)
        return _plexmine(*arguments) if program == "plexmine" else _duckdb(*arguments)
    outcome = subprocess.run(["bash", "-euo", "pipefail", "-c", command], capture_output=True, text=True)
    assert outcome.returncode == 0, f"{command}{outcome.stderr}"
    return outcome.stdout + outcome.stderr


def _has_operator(command):
    parts = shlex.shlex(command, punctuation_chars=True)
    return any(set(part) <= set(parts.punctuation_chars) for part in parts)


def _plexmine(*arguments):
    outcome = run_command(*arguments)
    assert outcome.status == 0, f"plexmine {shlex.join(arguments)}\n{outcome.stderr}"
    return outcome.stdout + outcome.stderr


def _duckdb(file, query):
    """A client that knows nothing of plexmine."""
    with duckdb.connect(file, read_only=True) as connection:
        return f"{connection.sql(query)}\n"
