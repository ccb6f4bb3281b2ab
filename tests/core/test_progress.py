import io
import sys
from types import ModuleType

import pytest

from plexmine.core.progress import Progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


class NotebookStream(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize(("stream", "is_shown"), [(Terminal, True), (NotebookStream, True), (io.StringIO, False)])
def test_the_line_is_only_where_somebody_watches(monkeypatch, stream, is_shown):
    """Libraries such as pyspark import ipykernel outside a notebook too."""
    monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    monkeypatch.setattr("plexmine.core.progress._FIRST_SHOWN_AFTER", 0)
    monkeypatch.setattr(sys, "stderr", stderr := stream())
    with Progress("search", total=4) as progress:
        progress.advance()
    assert stderr.getvalue().startswith("\rsearch: 25% after") if is_shown else stderr.getvalue() == ""
