"""Public and generated networks with layers."""

from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import planted_network

REAL = {"AUCS": "aucs/*.mpx", "Lazega": "lazega/**/*_multiplex.edges", "eu-air": "eu-air/**/*_multiplex.edges"}


def real_multiplex(data: Path, name: str) -> pm.Graph:
    return pm.load(":memory:", edges=next(data.glob(REAL[name])))


def planted_multiplex(nodes: int, degree: int, *, repeated: int = 0, layers: int = 3) -> pm.Graph:
    """A planted network whose edges are dealt out to the layers at random, so many of them a second time."""
    edges = planted_network(nodes, degree)[0]
    edges = pl.concat([edges, edges.head(repeated)])
    edges = edges.with_columns(layer=np.random.default_rng(0).integers(layers, size=edges.height))
    return pm.load(":memory:", edges=edges.unique(maintain_order=True))
