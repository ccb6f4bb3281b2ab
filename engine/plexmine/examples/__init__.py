"""An example for each command, from which its help and the reference both quote.

A file here is named for a topic, or `data`. Each paragraph is one example: a comment, and commands that run in a folder
where `plexmine demo` has run. It belongs to its last command; those before only prepare.
"""

import re
from functools import cache
from pathlib import Path

PRECONDITION = "Examples use the file that `plexmine demo` writes."


@cache
def examples() -> dict[str, str]:
    """By the command's name, with dashes."""
    files = sorted(Path(__file__).parent.glob("*.sh"))
    paragraphs = [each.strip() for file in files for each in file.read_text("utf-8").split("\n\n")]
    return {re.findall(r"^plexmine (\S+)", each, re.MULTILINE)[-1]: each for each in paragraphs}


def example_of(name: str) -> str:
    return examples().get(name.replace("_", "-"), "")
