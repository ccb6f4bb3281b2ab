"""Runs each page's `python`, `sh` and `sql` blocks in order, in a folder that holds only `demo.duckdb`.

SQL runs on that file. A `text` block is the output of the example before it. The databases of datasets.md appear when
an example names them; without the public data, the page ends there. Comments in a page say the rest:

    <!-- not run: why -->        before a block that cannot run
    <!-- needs: public data -->  before one that reads the published files themselves
    <!-- needs: uunet -->        before one that is left out without this package
    <!-- within: 0.03 -->        before one whose figures vary so much between machines
    <!-- stage: spark -->        anywhere, to run the page under another marker
"""

import os
import re
import shutil
import sysconfig
from contextlib import chdir
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

import plexmine as pm
from tests.manual.outputs import first_missing
from tests.manual.reader import Reader
from tests.support.command import run_command
from tests.support.pages import DATA_SETS, PAGES, data_set_loads, examples


def in_its_stage(page):
    stage = re.search(r"<!-- stage: (\w+) -->", page.read_text("utf-8"))
    return pytest.param(page, id=page.stem, marks=getattr(pytest.mark, stage[1] if stage else "manual"))


@pytest.fixture(scope="session")
def public_database(data, tmp_path_factory):
    @cache
    def load(name):
        file = tmp_path_factory.mktemp(name) / f"{name}.duckdb"
        with chdir(data):
            for options in data_set_loads()[name]:
                assert run_command("load", file, *options).status == 0
        return file

    return load


def provide_public_data(example, request):
    if example.marks.get("needs") == "public data":
        for folder in request.getfixturevalue("data").iterdir():
            if not Path(folder.name).exists():
                Path(folder.name).symlink_to(folder)
    for name in re.findall(r"(\w+)\.duckdb", example.code):
        if name in data_set_loads() and not Path(f"{name}.duckdb").exists():
            shutil.copy(request.getfixturevalue("public_database")(name), ".")


def can_run(example):
    need = example.marks.get("needs")
    return "not run" not in example.marks and (need in (None, "public data") or find_spec(need))


# The commands of datasets.md run in tests/loading, which also checks what they store.
@pytest.mark.parametrize("page", [in_its_stage(page) for page in PAGES if page != DATA_SETS and examples(page)])
def test_the_examples_run_and_print_what_is_shown(page, demo_file, monkeypatch, request):
    monkeypatch.chdir(demo_file.parent)
    monkeypatch.setenv("HOME", str(demo_file.parent))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    reader, revision = Reader(), pm.open(demo_file).contents.revision
    for example in filter(can_run, examples(page)):
        place = f"{page.name}, line {example.line}"
        provide_public_data(example, request)
        try:
            printed = reader.run(example)
        except Exception as error:
            error.add_note(f"In {place}")
            raise
        missing = first_missing(example.shown, printed, example.marks.get("within", "0"))
        assert missing is None, f"{place} shows\n{missing}\nbut the example prints\n{printed[:3000]}"
        assert pm.open(demo_file).contents.revision == revision, f"{place} changes the demo that other pages use"
