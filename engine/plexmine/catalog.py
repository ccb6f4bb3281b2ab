"""Which analyses and generators exist, read from the topics' source so that listing them imports none of them.

A topic is a package whose `__init__.py` exports its analyses under `if TYPE_CHECKING:`, one line each.
"""

import ast
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from plexmine.errors import PlexmineError, unknown

TOPICS = {
    "patterns": "Described communities and subgroups",
    "measures": "Network measures",
    "communities": "Community detection",
    "multiplex": "Multiplex networks",
    "attributed": "Communities from links and attributes",
    "evolution": "Laws, evolution and epidemics",
    "generators": "Generating and fitting graphs",
    "tensors": "Tensors and anomalies over time",
    "proximity": "Proximity and the similarity of graphs",
    "trust": "Reputation and fraud",
    "prediction": "Link prediction and recommenders",
}

_PACKAGE = Path(__file__).parent
_EXPORT = re.compile(r"from (plexmine\.[\w.]+) import \(?\s*(\w+) as \2\b")


class Entry(NamedTuple):
    name: str
    topic: str
    module: str

    def function(self) -> Any:
        return getattr(import_module(self.module), self.name)

    def is_generator(self) -> bool:
        """Whether it makes a network from its options alone, where an analysis reads one."""
        return f"\n@generator\ndef {self.name}(" in self._text()

    def summary(self) -> str:
        """The first line of its docstring."""
        found = re.search(rf'^def {self.name}\(.*?"""(.*?)(?:"""|$)', self._text(), re.DOTALL | re.MULTILINE)
        return found[1] if found else ""

    def defaults(self) -> dict[str, object]:
        """Its options' defaults, where they are written as constants."""
        options = self._options()
        pairs = zip(options.kwonlyargs, options.kw_defaults, strict=True)
        return {option.arg: default.value for option, default in pairs if isinstance(default, ast.Constant)}

    def choices(self) -> dict[str, tuple[object, ...]]:
        """The values of its options that are written as `Literal["a", "b"]`."""
        return {
            option.arg: ast.literal_eval(option.annotation.slice)
            for option in self._options().kwonlyargs
            if isinstance(option.annotation, ast.Subscript) and ast.unparse(option.annotation.value) == "Literal"
        }

    def _options(self) -> ast.arguments:
        [heading] = re.findall(rf'^def {self.name}\(.*?"""', self._text(), re.DOTALL | re.MULTILINE)
        [function] = ast.parse(f'{heading}"""').body
        assert isinstance(function, ast.FunctionDef)
        return function.args

    def _text(self) -> str:
        return _PACKAGE.joinpath(*self.module.split(".")[1:]).with_suffix(".py").read_text("utf-8")


@cache
def entries() -> dict[str, Entry]:
    return {
        name: Entry(name, topic, module)
        for topic in TOPICS
        for module, name in _EXPORT.findall((_PACKAGE / topic / "__init__.py").read_text("utf-8"))
    }


def find(name: str) -> Entry:
    if name not in entries():
        raise no_such_analysis(name)
    return entries()[name]


def no_such_analysis(name: str) -> PlexmineError:
    return unknown("analysis", name, entries(), instead="To see them all: plexmine --help")
