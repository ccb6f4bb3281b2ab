import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import plexmine as pm

ODD_LAYERS = ["a $(touch made) `b`", "it's", 'say "x"!', "x:y=z", "東京"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("completion")
    edges = pl.DataFrame({"source": "a", "target": "b", "layer": ["work", "advice", "bell\a", *ODD_LAYERS], "via": "x"})
    graph = pm.load(path / "my firm.duckdb", edges=edges, nodes=pl.DataFrame({"node": ["a", "b"], "office": "Oslo"}))
    pm.degree(graph).save("old")
    return path


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pager", ["pagerank"]),
        ("layer-s", ["layer-similarity", "layer-summary"]),
        ("--v", ["--version"]),
        ("help te", ["tensors", "tensor-cells", "tensor-anomalies"]),
        ("completion ", ["bash", "zsh", "fish"]),
        ("degree ", []),
        ("degree FILE --sa", ["--save", "--save-layer"]),
        ("degree FILE --st", ["--strength"]),
        ("degree FILE --mode ", ["all", "in", "out"]),
        ("degree FILE --format=c", ["--format=csv"]),
        ("degree FILE --output ", []),
        ("degree FILE --layers w", ["work"]),
        ("degree FILE --layers b", []),
        ("degree FILE --layers work,w", []),
        ("degree --mode in --strength FILE --layers work,ad", ["work,advice"]),
        ("degree missing.duckdb --layers ", []),
        ("nothing FILE --", []),
        ("comodo FILE --ignore ", ["office"]),
        ("subgroups FILE --target o", ["office", "old"]),
        ("drop FILE --edge-attributes ", ["via"]),
        ("runs FILE ", ["old"]),
        ("load FILE --layer ", []),
    ],
)
def test_what_is_offered(cli, folder, line, expected):
    typed = "plexmine " + line.replace("FILE", f"'{folder / 'my firm.duckdb'}'")
    outcome = cli("completion", "fish", "--line", typed)
    assert (outcome.status, outcome.stderr) == (0, "")
    assert [each.split("\t")[0] for each in outcome.stdout.splitlines()] == expected


needs_bash = pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")


@needs_bash
@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_bash_reads_an_offered_name_back_as_that_name(cli, folder, monkeypatch, quote):
    monkeypatch.chdir(folder)
    offered = cli(
        "completion", "bash", "--line", rf"plexmine qap my\ firm.duckdb --other-layer {quote}", "--word", ""
    ).stdout
    script = "printf '%s\\n' " + " ".join(f"{quote}{each}{quote}" for each in offered.splitlines())
    read = subprocess.run(["bash", "-c", script], capture_output=True, encoding="utf-8", check=True).stdout
    assert sorted(read.splitlines()) == sorted(["work", "advice", *ODD_LAYERS])
    assert not (folder / "made").exists()


@needs_bash
def test_the_script_completes_in_bash(cli, folder):
    line = r"plexmine degree my\ firm.duckdb --layers=wo"
    script = f"""{cli("completion", "bash").stdout}
        COMP_LINE='{line}' COMP_POINT={len(line)} _plexmine plexmine wo; echo "${{COMPREPLY[@]}}" """
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, cwd=folder, env=os.environ | path)
    assert done.stdout == "work\n"
