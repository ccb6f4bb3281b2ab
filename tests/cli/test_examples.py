import re
import shlex
import shutil

import pytest

from plexmine.examples import examples
from plexmine_cli import commands


def test_every_command_has_one_example():
    assert sorted(examples()) == sorted(commands.names())


@pytest.mark.manual
@pytest.mark.parametrize("name", list(examples()))
def test_the_example_runs_and_finds_something(name, cli, pristine_demo, tmp_path, monkeypatch):
    shutil.copy(pristine_demo, tmp_path)
    monkeypatch.chdir(tmp_path)
    comment, *calls = re.split(r"\nplexmine ", examples()[name].replace("\\\n", ""))
    assert comment.startswith("# ")
    for call in calls:
        outcome = cli(*shlex.split(call))
        assert outcome.status == 0, outcome.stderr
        assert "Warning:" not in outcome.stderr
    assert outcome.stdout or outcome.stderr
    assert not outcome.stdout.rstrip().endswith("─"), "The table is empty."
