import pytest

import plexmine as pm
from tests.multiplex.communities.planted import planted


@pytest.mark.parametrize(
    ("name", "instead"),
    [
        ("lart", "multiplex_leiden"),
        ("layer_consensus", "threshold"),
        ("multi_objective", "multiplex_leiden"),
        ("multiplex_infomap", "multiplex_leiden"),
        ("multiplex_betweenness", "samples"),
        ("multiplex_closeness", "samples"),
        ("reduce_layers", "fewer layers"),
    ],
)
def test_work_past_the_limit_is_refused_with_an_alternative(name, instead, monkeypatch):
    graph = planted()
    monkeypatch.setenv("PLEXMINE_HOURS", "0")
    with pytest.raises(pm.PlexmineError, match=f"would take one core about .*{instead}"):
        getattr(pm, name)(graph)
