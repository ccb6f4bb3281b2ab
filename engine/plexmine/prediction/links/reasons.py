"""Why two nodes might be linked, in words."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints, Longs
from plexmine.prediction.links.known import Known, entries, without_direction
from plexmine.prediction.requests import names_of
from plexmine.prediction.wording import counted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NAMED = 3
_ENTRIES_AT_ONCE = 20_000_000


def reasons_for(known: Known, sources: Ints, targets: Ints) -> pl.Series:
    """Their shared neighbours or else their degrees, a link back, the layers that link them and common attributes."""
    graph, degrees = known.nodes.graph, np.diff(known.links.indptr)
    facts = pl.DataFrame({"first": degrees[sources], "second": degrees[targets]})
    facts = facts.hstack(_in_common(known.links, degrees, names_of(graph), sources, targets, "neighbours"))
    clauses = [pl.format("{} ({})", counted("neighbours", "shared neighbour"), "some neighbours")]
    if known.directed:
        names, back = names_of(graph), pl.Series(entries(known.arcs, targets, sources) > 0)
        clauses.append(pl.when(back).then(pl.format("{} links to {}", names.gather(targets), names.gather(sources))))
    if known.layer is not None:
        facts = facts.with_columns(_linking_layers(known, sources, targets))
        clauses.append(pl.format("linked in {}", "layers"))
    if (features := known.nodes.features) is not None:
        names = pl.Series(features.names, dtype=pl.String)
        facts = facts.hstack(_in_common(features.matrix, features.holders, names, sources, targets, "values"))
        clauses.append(pl.format("in common: {}", "some values"))
    alone = pl.format("they have {} and {} neighbours", "first", "second")
    return facts.select(
        pl.concat_str([pl.coalesce(clauses[0], alone), *clauses[1:]], separator="; ", ignore_nulls=True)
    ).to_series()


def _in_common(
    matrix: "csr_array", holders: Longs, names: pl.Series, sources: Ints, targets: Ints, column: str
) -> pl.DataFrame:
    """How many columns two rows share, and the names of the rarest."""
    lengths = np.diff(matrix.indptr).astype(np.int64)
    batch = np.cumsum(lengths[sources] + lengths[targets]) // _ENTRIES_AT_ONCE
    pieces = []
    for pairs in np.split(np.arange(len(sources)), np.flatnonzero(np.diff(batch)) + 1):
        shared = matrix[sources[pairs]].multiply(matrix[targets[pairs]]).tocoo()
        rows = pl.DataFrame({"pair": pairs[shared.row], "holders": holders[shared.col], "place": shared.col})
        rows = rows.sort(pl.all()).with_columns(count=pl.len().over("pair"))
        rows = rows.filter(pl.int_range(pl.len()).over("pair") < _NAMED)
        pieces.append(rows.select("pair", "count", name=names.gather(rows["place"])))
    listed = pl.concat(pieces).group_by("pair").agg(pl.first("count"), pl.col("name").str.join(", "))
    more = pl.when(pl.col("count") > _NAMED).then(pl.lit(", …")).otherwise(pl.lit(""))
    table = pl.DataFrame({"pair": np.arange(len(sources))}).join(listed, "pair", "left", maintain_order="left")
    return table.select(pl.col("count").alias(column), (pl.col("name") + more).alias(f"some {column}"))


def _linking_layers(known: Known, sources: Ints, targets: Ints) -> pl.Series:
    pairs = pl.DataFrame({"source": np.minimum(sources, targets), "target": np.maximum(sources, targets)})
    names = {layer.key: layer.name for layer in known.nodes.graph.layers}
    rows = without_direction(known.events.filter(~known.in_target)).join(pairs, pairs.columns, "semi")
    named = pl.col("layer").replace_strict(names, return_dtype=pl.String)
    listed = rows.with_columns(named).group_by(pairs.columns).agg(layers=pl.col("layer").unique().sort().str.join(", "))
    return pairs.join(listed, pairs.columns, "left", maintain_order="left")["layers"]
