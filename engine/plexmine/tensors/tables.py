"""Factors as tables of the users' own names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Ints
from plexmine.core.ranking import falling_order
from plexmine.tensors.modes import Mode


def member_columns(modes: Sequence[Mode], mode: Mode, members: Any) -> dict[str, Any]:
    """`mode` and `member` of these members, with `label` if the network has labels."""
    members = pl.Series(np.asarray(members, np.uint32))
    columns = {"mode": pl.repeat(mode.name, len(members), eager=True), "member": mode.members.gather(members)}
    labelled = any(each.labels is not each.members for each in modes)
    return columns | ({"label": mode.labels.gather(members)} if labelled else {})


def factor_table(
    modes: Sequence[Mode], factors: Sequence[Floats], members: Sequence[Ints] | None = None
) -> pl.DataFrame:
    """Rows `mode, member, component, weight`, the heaviest members of each component first."""
    tables = []
    for place, (mode, factor) in enumerate(zip(modes, factors, strict=True)):
        vectors = np.ascontiguousarray(factor.T)
        order = np.array([falling_order(vector) for vector in vectors], np.uint32).reshape(vectors.shape)
        named = member_columns(modes, mode, members[place][order.ravel()] if members else order.ravel())
        component = np.repeat(np.arange(factor.shape[1]), len(factor))
        weight = np.take_along_axis(vectors, order, 1).ravel()
        tables.append(pl.DataFrame(named | {"component": component, "weight": weight}))
    return pl.concat(tables)


def column_names(modes: Sequence[Mode], taken: Sequence[str]) -> list[str]:
    """A column for each mode, beside a table's own columns, of which an attribute may have the name."""
    names = [mode.name for mode in modes]
    for place, name in enumerate(names):
        while name.lower() in [*taken, *(each.lower() for each in names[:place] + names[place + 1 :])]:
            name += "_"
        names[place] = name
    return names
