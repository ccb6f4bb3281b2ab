"""The generated tables of figures are whole, and say the same wherever they stand."""

import pytest

from benchmarks.pages import ROOT, read_rows, rounded, write_rows
from benchmarks.races import TOPICS, races_of
from benchmarks.races.__main__ import headline
from plexmine import catalog

RACES = [race for topic in TOPICS for race in races_of(topic)]


def test_every_race_has_its_row_and_the_readme_repeats_the_headlines():
    rows = read_rows(ROOT / "docs/performance.md")
    assert [tuple(row[:2]) for row in rows] == [(race.job, race.input) for race in RACES]
    headlines = [headline(row) for row, race in zip(rows, RACES, strict=True) if race.headline]
    assert read_rows(ROOT / "README.md") == headlines


def test_every_analysis_is_timed():
    assert [row[0] for row in read_rows(ROOT / "docs/timings.md")] == [
        f"`{name}`" for name in sorted(catalog.entries())
    ]


def test_a_new_table_leaves_the_prose_alone(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before\n<!-- measured -->\n| Old |\n|---|\n| 1 |\n<!-- end -->\nAfter\n")
    write_rows(page, ["A", "B"], [["\\1", ""]])
    assert page.read_text() == "Before\n<!-- measured -->\n| A | B |\n|---|---|\n| \\1 |  |\n<!-- end -->\nAfter\n"
    assert read_rows(page) == [["\\1", ""]]


@pytest.mark.parametrize(("number", "text"), [(0.000456, "0.00046"), (0.0996, "0.10"), (9.96, "10"), (1234.4, "1,234")])
def test_figures_have_two_digits_and_no_exponent(number, text):
    assert rounded(number) == text
