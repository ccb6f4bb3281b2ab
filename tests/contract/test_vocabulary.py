"""One name means one thing in all analyses and generators."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from plexmine import catalog
from plexmine.core.options import options_of
from tests.contract.running import GENERATORS

# Where the field's own word for something else is worth the clash.
OTHER_MEANINGS = {
    "nodes": set(GENERATORS),  # how many, not which
    "rows": {"cmd"},  # how many to draw
    "strength": {"degree"},  # the weighted degree
    "targets": {"exceptional_models"},  # what to explain, not where paths end
    "attribute": {"assortativity"},  # any value for each node
}
# Each has a better name in the table of docs/interfaces.md.
SYNONYMS = {"restarts", "trials", "count", "base", "normalized", "max_iter", "tol", "random_state", "top_k"}


@pytest.fixture(scope="module")
def options():
    """For each option's name, the option in each analysis that has it."""
    found = defaultdict(dict)
    for analysis, entry in catalog.entries().items():
        for name, option in options_of(entry.function()).items():
            found[name][analysis] = option
    return found


def type_of(option):
    return option.container, "number" if option.kind in (int, float) else option.kind


def test_an_option_has_one_type_wherever_it_stands(options):
    types = {
        name: {
            analysis: type_of(each) for analysis, each in uses.items() if analysis not in OTHER_MEANINGS.get(name, ())
        }
        for name, uses in options.items()
    }
    assert {name: uses for name, uses in types.items() if len(set(uses.values())) > 1} == {}


def test_every_exception_is_needed(options):
    assert [name for name in OTHER_MEANINGS if len({type_of(each) for each in options[name].values()}) == 1] == []


def test_the_vocabulary_is_in_use_and_its_synonyms_are_not(options):
    page = (Path(__file__).parents[2] / "docs" / "interfaces.md").read_text("utf-8")
    table = page.partition("## Vocabulary")[2].partition("| Option |")[2].partition("\n\n")[0]
    listed = {name for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[1])}
    assert len(listed) > 20
    assert listed - options.keys() == set()
    assert SYNONYMS & options.keys() == set()
