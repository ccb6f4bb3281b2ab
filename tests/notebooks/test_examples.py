import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"

# What each notebook's text claims, checked in its own kernel after the last cell.
CLAIMS = {
    "attributed": """
found = " ".join(described.table["description"])
assert all(word in found for word in ("Berlin", "Sales", "Research", "Toronto", "climbing", "choir")), found
""",
    "multiplex": """
pairs = pm.qap(graph, binary=True).table
assert all(("noise" in (a, b)) == (correlation < 0.05) for a, b, correlation, *_ in pairs.rows()), pairs
one, four, three = (pm.compare_partitions(graph, partition=each, reference="community") for each in attempts.values())
assert one.summary["nmi"] + 0.1 < min(four.summary["nmi"], three.summary["nmi"])
""",
    "temporal": """
assert pm.densification(papers, every="quarter").summary["exponent"] > 1.1
assert [str(time)[:7] for time in tracked["events"].filter(event="merge")["time"]] == ["2024-07"]
assert "2024-09-09" in [str(time)[:10] for time in alarms.table.filter("anomalous")["time"]]
""",
}


def test_the_notebooks_are_stored_without_outputs():
    assert sorted(file.stem for file in FOLDER.glob("*.ipynb")) == sorted(CLAIMS)
    for file in FOLDER.glob("*.ipynb"):
        cells = json.loads(file.read_text("utf-8"))["cells"]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells), file.name


@pytest.mark.notebooks
@pytest.mark.parametrize("name", list(CLAIMS))
def test_the_notebook_runs_draws_and_finds_what_it_says(name, tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient
    from traitlets.config import Config

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS[name]))
    # Socket files in the test's folder, so that the kernel opens no port.
    config = Config({"KernelManager": {"transport": "ipc", "ip": "kernel"}})
    NotebookClient(notebook, config=config, timeout=600).execute()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    # IPython reports a display that fails as an output, and goes on.
    assert [output for cell in code for output in cell.outputs if output.output_type == "error"] == []
    pictures = [cell for cell in code if ".plot(" in cell.source]
    assert len(pictures) >= 3
    assert all("image/png" in cell.outputs[-1].data for cell in pictures)
    # To look at, with --basetemp.
    nbformat.write(notebook, tmp_path / f"{name}.ipynb")
