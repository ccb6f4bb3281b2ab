"""Why a node gets its label, in words."""

from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.core.arrays import Longs
from plexmine.core.matrices import entry_rows
from plexmine.prediction.labels.evidence import ATTRIBUTES, FURTHER, NEIGHBOURS, TWO_AWAY, Surroundings
from plexmine.prediction.wording import counted

_LEAST_SHARE = 0.15
_WORDS = {
    "frequency": "it is common",
    TWO_AWAY: "the labels two links away point to it",
    FURTHER: "the wider neighbourhood points to it",
}


def reasons_for(
    surroundings: Surroundings,
    codes: Longs,
    nodes: Longs,
    chosen: Longs,
    margins: dict[str, Any],
    effects: Any,
    features: list[str],
) -> pl.Series:
    """The two sources that do most to lift the chosen class, from each source's `margins` over the other classes."""
    clauses = []
    for source in margins:
        if source == ATTRIBUTES and surroundings.features is not None:
            clauses.append(_best_feature(surroundings.features[nodes], effects, chosen, features))
        elif source.startswith(NEIGHBOURS):
            kind = source.removeprefix(NEIGHBOURS)
            clauses.append(_neighbours(surroundings.relations[kind][nodes], codes, chosen, kind))
        else:
            clauses.append(pl.repeat(_WORDS[source], len(nodes), eager=True))
    rows = np.arange(len(nodes))
    lifts = np.stack(list(margins.values()), axis=1).clip(0) * np.stack(
        [each.is_not_null() for each in clauses], axis=1
    )
    best = np.argsort(-lifts, axis=1, kind="stable")[:, :2]
    counting = np.take_along_axis(lifts, best, 1) > np.outer(lifts.sum(axis=1), [0, _LEAST_SHARE])[:, : best.shape[1]]
    words = pl.concat(clauses)
    named = [
        pl.when(pl.Series(own)).then(words.gather(each * len(nodes) + rows))
        for own, each in zip(counting.T, best.T, strict=True)
    ]
    # Spreading often takes the credit of the neighbours, who are what a reader can check.
    near, far = (
        (np.array([source.startswith(kind) for source in margins])[best] & counting).any(axis=1)
        for kind in (NEIGHBOURS, FURTHER)
    )
    tally = _neighbours(surroundings.links[nodes], codes, chosen, "")
    named.append(pl.when(pl.Series(far & ~near) & ~tally.str.starts_with("its")).then(tally))
    joined = pl.concat_str(named, separator="; ", ignore_nulls=True)
    return pl.select(joined.replace("", "nothing tells the labels apart")).to_series()


def _neighbours(links: csr_array, codes: Longs, chosen: Longs, kind: str) -> pl.Series:
    rows, theirs = entry_rows(links), codes[links.indices]
    same, known = (np.bincount(rows[each], minlength=len(chosen)) for each in (theirs == chosen[rows], theirs >= 0))
    verb = pl.when(pl.col("same") == 1).then(pl.lit("has")).otherwise(pl.lit("have"))
    words = pl.format("{} of {}{} {} it", "same", counted("known", "labelled neighbour"), pl.lit(kind), verb)
    # Where opposites attract, the evidence is what the neighbours are instead.
    unlike = pl.when(pl.col("known") > 0).then(pl.lit(f"its neighbours{kind} have labels that go with it"))
    table = pl.DataFrame({"same": same, "known": known})
    return table.select(pl.when(pl.col("same") > 0).then(words).otherwise(unlike)).to_series()


def _best_feature(held: csr_array, effects: Any, chosen: Longs, names: list[str]) -> pl.Series:
    rows = entry_rows(held)
    table = pl.DataFrame({"row": rows, "feature": held.indices, "effect": effects[held.indices, chosen[rows]]})
    best = table.filter(pl.col("effect") > 0).group_by("row").agg(pl.col("feature").get(pl.col("effect").arg_max()))
    words = "its attributes point to it, above all " + pl.Series(names, dtype=pl.String).gather(best["feature"])
    return pl.repeat(None, len(chosen), dtype=pl.String, eager=True).scatter(best["row"], words)
