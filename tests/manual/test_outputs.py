import pytest

from tests.manual.outputs import first_missing
from tests.manual.reader import Reader
from tests.support.pages import examples

PRINTED = """\
node  score   p_value
─────────────────────
p001 0.2557 3.44e-241
p002   -1.5         1
rows: 71, complete: true
"""


@pytest.mark.parametrize(
    "shown",
    [
        ["node score p_value", "p001 0.2558 3.45e-241"],
        ["p001 0.26 ...", "...", "..., complete: true"],
        ["p002 -1.5 1", "rows: 71, ..."],
    ],
)
def test_spacing_rounding_and_omissions_pass(shown):
    assert first_missing(shown, PRINTED) is None


@pytest.mark.parametrize(
    "line",
    [
        "p001 0.2560 ...",
        "p003 ...",
        "p001 ... 3.44e-240",
        "p002 1.5 1",
        "... 1.5 1",
        "p002 -1.5",
        "rows: 72, ...",
        "rows: 7...",
    ],
)
def test_another_value_is_noticed(line):
    assert first_missing([line], PRINTED) == line


def test_a_page_may_allow_more():
    assert [first_missing(["p001 0.2700 ..."], PRINTED, within) is None for within in ("0.01", "0.02")] == [False, True]


def test_another_order_is_noticed():
    assert first_missing(["p002 ...", "p001 ..."], PRINTED) == "p001 ..."


def test_a_page_is_read_with_its_marks_and_outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = tmp_path / "page.md"
    page.write_text(
        "<!-- not run: it installs -->\n```sh\npip install x\n```\n\n"
        "```sh\ncat > a.txt <<'END'\nit's\nEND\ncat \\\n  a.txt  # one\n```\n\nGives:\n\n```text\nit's\n```\n\n"
        "```python\na = 6\na * 7\n```\n\n## Next\n\n```\na diagram\n```\n"
    )
    install, shell, python = examples(page)
    assert (install.marks, shell.marks, shell.shown, python.shown) == ({"not run": "it installs"}, {}, ["it's"], [])
    assert (Reader().run(shell), Reader().run(python)) == ("it's\n", "42\n")
    with pytest.raises(AssertionError, match="not run"):
        Reader().run(install)
