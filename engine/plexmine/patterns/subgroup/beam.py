"""Beam search: only the best few descriptions of each length are refined."""

import time
from functools import cache

import numpy as np

from plexmine.core.arrays import Ints, Longs
from plexmine.core.checks import require_memory
from plexmine.core.progress import Progress
from plexmine.patterns.ranking import Ranking, found
from plexmine.patterns.search import Outcome
from plexmine.patterns.subgroup.space import Scores, ScoringSpace
from plexmine.patterns.walk import LOWEST, Rules, improves


def fill_by_beam(
    space: ScoringSpace, width: int, ranking: Ranking, rules: Rules, deadline: float | None, label: str
) -> Outcome:
    patterns: Ints = np.arange(len(space.family), dtype=np.int32)[:, None]
    scores = singles = space.scores(patterns)
    usable, steps = np.flatnonzero(singles.size).astype(np.int32), len(patterns)
    for length in range(1, rules.max_length + 1):
        by_quality = np.argsort(-scores.quality, kind="stable")
        by_quality = by_quality[scores.size[by_quality] > 0]
        for batch in np.split(by_quality, range(256, len(by_quality), 256)):
            batch = batch[scores.quality[batch] > ranking.bar().low]
            if not len(batch):
                break
            to_beat = singles.quality[patterns[batch]].max(axis=1) if length > 1 else np.full(len(batch), -np.inf)
            rows = zip(patterns[batch].tolist(), scores.quality[batch].tolist(), to_beat.tolist(), strict=True)
            ranking.consider(
                found(tuple(items), quality)
                for items, quality, part in rows
                if improves(quality, part, rules.min_improvement)
            )
        if length == rules.max_length or not len(by_quality):
            break
        beam = (
            _first_distinct(space, patterns, scores, by_quality, width)
            if rules.min_improvement >= 0
            else by_quality[:width]
        )
        require_memory(60 * (length + 1) * len(beam) * len(usable), "The beam", "Lower beam_width.")
        patterns, parts = _refinements(patterns[beam], usable, space.family), list[Scores]()
        with Progress(label, len(patterns)) as progress:
            for some in np.split(patterns, range(space.batch, len(patterns), space.batch)):
                if deadline is not None and time.monotonic() >= deadline:
                    return Outcome(ranking.best, steps, False)
                parts.append(space.scores(some))
                steps += len(some)
                progress.advance(len(some))
        scores = Scores(*map(np.concatenate, zip(*parts, strict=True)))
    return Outcome(ranking.best, steps, True)


def _first_distinct(space: ScoringSpace, patterns: Ints, scores: Scores, by_quality: Longs, width: int) -> Longs:
    """Several descriptions of the same rows would crowd out the others."""
    kept: list[int] = []
    alike: dict[tuple[int, float], list[int]] = {}
    fingerprint = cache(lambda index: space.fingerprint(tuple(patterns[index].tolist())))
    for place, index in enumerate(by_quality.tolist()):
        if place % (4 * width) == 0:
            coming = by_quality[place : place + 4 * width]
            qualities = np.maximum(scores.quality[coming], LOWEST).tolist()
            space.foresee(list(map(found, map(tuple, patterns[coming].tolist()), qualities)))
        others = alike.setdefault((scores.size[index], scores.quality[index]), [])
        if not any(fingerprint(other) == fingerprint(index) for other in others):
            others.append(index)
            kept.append(index)
            if len(kept) == width:
                break
    return np.array(kept, np.int64)


def _refinements(beam: Ints, items: Ints, family: Ints) -> Ints:
    parent, item = np.nonzero((family[beam][:, :, None] != family[items]).all(axis=1))
    return np.unique(np.sort(np.column_stack([beam[parent], items[item]]), axis=1), axis=0)
