import polars as pl
import pytest

import plexmine as pm
from benchmarks.inputs.tensors import load_tagging


def test_lastfm_is_fitted_as_well_as_by_the_tensor_toolbox(data):
    """pyttb's PARAFAC of rank 10 reaches a fit of 0.0165 in ten sweeps, and a Tucker core can only do better."""
    graph, modes = load_tagging(":memory:", data), ["source", "target", "tag"]
    components, core = (each(graph, modes=modes, tolerance=1e-4).summary for each in (pm.parafac, pm.tucker))
    assert (components["shape"], components["cells"]) == ([1892, 12523, 9749], 186479)
    assert components["fit"] > 0.0165
    assert core["fit"] == pytest.approx(0.0178, abs=2e-4)


def test_the_school_day_is_classes_and_lunch(data):
    folder = data / "primary-school"
    graph = pm.load(":memory:", edges=folder / "primaryschool.csv.gz", time=1, source=2, target=3, time_unit="s")
    pupils = pl.read_csv(folder / "metadata_primaryschool.txt", separator="\t", has_header=False, infer_schema=False)
    class_of = dict(pupils[:, :2].rows())
    found = pm.multiway_lsi(graph, k=13, top=10, log_scale=True)
    classes = [{class_of[each] for each in members if class_of[each][0] != "T"} for members in found.table["source"]]
    assert len({min(each) for each in classes if len(each) == 1}) == 10
    lunch = [peak.hour in (12, 13) for peak, each in zip(found.table["peak"], classes, strict=True) if len(each) > 1]
    assert len(lunch) >= 2
    assert all(lunch)
