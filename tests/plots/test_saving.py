"""Where pictures go."""

import json
from html.parser import HTMLParser

import polars as pl
import pytest

import plexmine as pm
from plexmine.plots.page import _libraries

ODD = "</script><img src=x onerror=alert(1)>'&amp;\""


@pytest.fixture(scope="module")
def picture():
    return pm.degree(pm.load(":memory:", edges=pl.DataFrame({"source": [ODD, ODD], "target": ["a", "b"]}))).plot()


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("SVG", b"<svg"), ("html", b"<!doctype html>")])
def test_the_ending_chooses_the_format(picture, tmp_path, ending, start):
    picture.save(tmp_path / f"a.{ending}")
    assert (tmp_path / f"a.{ending}").read_bytes().startswith(start)


@pytest.mark.parametrize("folder", ["cache", "file/cache"])
def test_the_scripts_are_bundled_once_if_they_can_be_kept(picture, tmp_path, monkeypatch, folder):
    (tmp_path / "file").touch()
    bundles = iter(["/* first é */\r\n", "/* second */"])
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / folder))
    monkeypatch.setattr("plexmine.plots.page._libraries", _libraries.__wrapped__)
    monkeypatch.setattr("vl_convert.javascript_bundle", lambda: next(bundles))
    first, second = picture.to_html(), picture.to_html()
    assert "/* first é */\r\n" in first
    assert (second == first) == (folder == "cache")


def test_a_page_holds_the_chart_as_data_and_nothing_to_fetch(picture):
    elements, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: elements.append((tag, dict(attributes)))
    parser.feed(picture.to_html())
    assert [tag for tag, _ in elements if tag in ("script", "img")] == ["script"]
    assert [each[name] for _, each in elements for name in ("src", "href") if name in each] == ["data:,"]
    [spec] = [json.loads(each["data-spec"]) for _, each in elements if "data-spec" in each]
    assert spec == picture.to_dict()
    assert json.dumps(ODD) in json.dumps(spec)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--plot", "a.pdf"], "names no format for a picture"),
        (["--plot", "missing/a.png"], "its folder does not exist"),
        (["--plot", "net.png"], "is a database"),
        (["--plot", "edges.svg"], "never replaces an input"),
        (["--plot", "a.svg", "--format", "csv", "--output", "a.svg"], "both name"),
        (["--plot-kind", "network"], "Name its file"),
    ],
)
def test_a_wrong_destination_is_refused_before_the_work(flags, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.svg").write_text("source,target\na,b\n")
    pm.load("net.png", edges="edges.svg")
    outcome = cli("degree", "net.png", *flags)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_a_mistyped_kind_gets_the_nearest(demo):
    with pytest.raises(pm.PlexmineError, match="Did you mean 'network'"):
        pm.comodo(demo, k=2).plot("netwrk")
