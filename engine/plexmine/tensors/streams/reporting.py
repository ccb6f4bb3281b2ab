"""What a stream says of each window: how well the model fits it, and which concepts are active in it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Longs
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.tensors.concepts import name_lists, strongest
from plexmine.tensors.eigen import oriented, signs
from plexmine.tensors.products import Slices, project
from plexmine.tensors.sparse import Window, fit_of
from plexmine.tensors.streams.resuming import Passage
from plexmine.tensors.streams.stream import Update, bases_at
from plexmine.tensors.streams.subspace import Model
from plexmine.tensors.tables import factor_table


def report(passage: Passage, update: Update, count: int, top: int, paired: bool = False) -> Result:
    windows: list[tuple[Any, ...]] = []
    concepts: list[tuple[Any, ...]] = []
    members = []
    with libraries_on_one_thread():
        for number, window, _, model in passage.steps(update):
            cells, error = len(window.tensor.values), None
            if cells:
                core, explained = _paired_core(model, window) if paired else _core(model, window)
                error = fit_of(window.tensor, explained)["error"]
                for concept, (activation, heaviest) in enumerate(_concepts(model, core, count, top)):
                    concepts.append((number, concept, activation))
                    members.append(heaviest)
            windows.append((number, cells, error, [each.rank for each in model]))
    modes, model = passage.stream.modes, passage.model
    table = passage.rows(windows, {"cells": pl.Int64, "error": pl.Float64, "ranks": pl.List(pl.Int64)})
    active = passage.rows(concepts, {"concept": pl.Int64, "activation": pl.Float64})
    active = active.with_columns(name_lists(modes, members, active.columns))
    factors = factor_table(
        modes, [oriented(each.basis[:, : each.rank]) for each in model], [each.members for each in model]
    )
    return passage.result({"table": table, "concepts": active}, factors=factors)


def _core(model: Model, window: Window) -> tuple[Floats, float]:
    core = project(window.tensor, bases_at(model, window))
    return core, float(np.vdot(core, core))


def _paired_core(model: Model, window: Window) -> tuple[Floats, float]:
    """The least-squares level of each of PARAFAC's components: the diagonal of a core."""
    factors = bases_at(model, window)
    products = (factors[0] * Slices(window.tensor, 0).khatri_rao(factors)).sum(axis=0)
    overlaps = np.prod([each.basis.T @ each.basis for each in model], axis=0)
    levels = np.linalg.pinv(overlaps, 1e-10, hermitian=True) @ products
    return levels, float(levels @ products)


def _concepts(model: Model, core: Floats, count: int, top: int) -> Iterator[tuple[float, list[Longs]]]:
    """The core's strongest entries, each with its activation and its heaviest members in every mode."""
    for place in strongest(np.abs(core).ravel(), count):
        columns = np.unravel_index(place, core.shape) if core.ndim > 1 else [place] * len(model)
        activation, members = float(core.flat[place]), []
        for subspace, column in zip(model, columns, strict=True):
            vector = subspace.basis[:, column].copy()
            sign = float(signs(vector))
            activation *= sign
            members.append(subspace.members[strongest(vector * sign, top)].astype(np.int64))
        yield activation, members
