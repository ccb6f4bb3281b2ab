"""Multiway latent semantic indexing."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.options import Count, Fraction, Rank, Seed
from plexmine.core.periods import Period
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.tensors.building import Labelled, build_tensor
from plexmine.tensors.concepts import name_lists, strongest
from plexmine.tensors.eigen import oriented
from plexmine.tensors.parafac import fit_parafac
from plexmine.tensors.products import Slices, project
from plexmine.tensors.ranks import Ranks
from plexmine.tensors.streams.methods import updater
from plexmine.tensors.streams.stream import FORGETTING, Stream
from plexmine.tensors.tables import member_columns
from plexmine.tensors.tucker import MAX_ITERATIONS, fit_tucker

_TOLERANCE = 1e-5


class Concepts(NamedTuple):
    strengths: Floats
    vectors: list[Floats]
    """For each mode but time, a column a concept."""
    activations: Floats | None
    """A row a window, if there are windows."""


@analysis
def multiway_lsi(
    graph: Graph,
    *,
    modes: Sequence[str] = ("source", "target"),
    every: Period | None = None,
    log_scale: bool = False,
    k: Rank = 10,
    top: Count = 5,
    method: Literal["parafac", "tucker", "dta", "sta", "wta"] = "parafac",
    forgetting: Fraction = FORGETTING,
    starts: Count = 3,
    max_iterations: Count = MAX_ITERATIONS,
    seed: Seed = 0,
) -> Result:
    """Concepts that tie members of all modes together, such as authors and their words, and when each is active.

    Rows are `concept, strength`, a list of members for each mode, and the window of its `peak`. The part `members`
    has their weights, and `activation` each concept's level in each window. Time is a mode if the edges have times.

    Args:
        modes: The columns that span the tensor, as in tensor_cells.
        every: The length of a window. By default the shortest that suits the data.
        log_scale: Take log(1 + x) of each cell.
        k: How many concepts to find.
        top: How many members of each mode to name.
        method: parafac takes its components, non-negative if the cells are. The others take the strongest entries of
            the core (Sun et al. 2006); dta, sta and wta do so with the bases at the end of the stream.
        forgetting: For dta and sta, the share of the past that each window keeps.
        starts: For parafac, keep the best of this many random starts.
        max_iterations: For parafac and tucker, stop after this many sweeps at the latest.
        seed: Fixes the starts of parafac.
    """
    streamed = method not in ("parafac", "tucker")
    timed = streamed or (bool(graph.layers) and all(layer.timed for layer in graph.layers))
    built = build_tensor(graph, modes, every, log_scale, timed=timed)
    tensor, untimed, report = built.tensor, built.untimed_modes, {}
    with libraries_on_one_thread():
        if method == "parafac":
            nonnegative = bool(tensor.values.min() > 0)
            fit = fit_parafac(tensor, k, nonnegative, starts, _TOLERANCE, max_iterations, seed, "Concepts, sweeps")
            levels = fit.factors[-1] * fit.strengths if built.every else None
            concepts = Concepts(fit.strengths, fit.factors[: len(untimed)], levels)
            sweeps, converged = len(fit.explained), fit.converged
        elif method == "tucker":
            found = fit_tucker(tensor, Ranks.of([k], None, built.modes), _TOLERANCE, max_iterations)
            concepts = _from_bases(built, found.bases[: len(untimed)], k)
            sweeps, converged = len(found.explained), found.converged
        else:
            stream = Stream(built)
            model = stream.last_model(updater(method, stream, [k], None, forgetting))
            bases = [each.at(np.arange(size, dtype=np.int32)) for each, size in zip(model, tensor.shape, strict=False)]
            concepts = _from_bases(built, [oriented(basis) for basis in bases], k)
    if not streamed:
        report = {"iterations": sweeps, "converged": converged}
        if not converged:
            warn(f"multiway_lsi did not converge in {sweeps:,} sweeps. Raise max_iterations.")
    table, parts = _tables(built, concepts, top)
    return Result(table, parts, built.summary() | report)


def _from_bases(built: Labelled, bases: Sequence[Floats], count: int) -> Concepts:
    """The entries of the core that hold the most energy over all windows."""
    if built.every:
        levels = Slices(built.tensor, len(bases)).kronecker(bases)
    else:
        levels = project(built.tensor, bases).reshape(1, -1)
    strengths = np.linalg.norm(levels, axis=0)
    chosen = strongest(strengths, count)
    columns = np.unravel_index(chosen, [max(basis.shape[1], 1) for basis in bases])
    vectors = [basis[:, each] for basis, each in zip(bases, columns, strict=True)]
    return Concepts(strengths[chosen], vectors, levels[:, chosen] if built.every else None)


def _tables(built: Labelled, concepts: Concepts, top: int) -> tuple[pl.DataFrame, dict[str, pl.DataFrame]]:
    modes, numbers = built.untimed_modes, np.arange(len(concepts.strengths))
    # Without time, PARAFAC leaves a component's sign in its last mode.
    upright = [oriented(each) for each in concepts.vectors]
    members = [[strongest(each[:, number], top) for each in upright] for number in numbers]
    table = pl.DataFrame({"concept": numbers, "strength": concepts.strengths})
    table = table.with_columns(name_lists(modes, members, ["concept", "strength", "peak"]))
    rows = []
    for place, (mode, vectors) in enumerate(zip(modes, concepts.vectors, strict=True)):
        concept = np.repeat(numbers, [len(each[place]) for each in members])
        chosen = np.concatenate([numbers[:0], *(each[place] for each in members)])
        named = member_columns(modes, mode, chosen)
        rows.append(pl.DataFrame({"concept": concept, **named, "weight": vectors[chosen, concept]}))
    parts = {"members": pl.concat(rows).sort("concept", maintain_order=True)}
    if (levels := concepts.activations) is not None:
        times = built.modes[-1].values
        table = table.with_columns(peak=times.gather(np.abs(levels).argmax(axis=0)))
        concept, window = np.indices(levels.T.shape).reshape(2, -1)
        parts["activation"] = pl.DataFrame(
            {"concept": concept, "time": times.gather(window), "activation": levels.T.ravel()}
        )
    return table, parts
