"""plexmine beside the fastest peers: the rows of `docs/performance.md`.

Each module of `TOPICS` has a list `RACES`. It imports a peer only inside that peer's entrant, so that no process
holds another's libraries.
"""

from importlib import import_module

from benchmarks.races.race import Race

TOPICS = (
    *("patterns", "loading", "measures", "similarity", "communities", "multiplex", "attributed", "evolution"),
    *("generators", "tensors", "proximity", "trust", "prediction", "drawings"),
)


def races_of(topic: str) -> list[Race]:
    return import_module(f"{__name__}.{topic}").RACES
