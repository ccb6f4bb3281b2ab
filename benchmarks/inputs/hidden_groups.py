"""Networks with groups that stand out neither by their links alone nor by their tags alone."""

from collections.abc import Sequence

import numpy as np
import polars as pl

_BLOCK, _SIZE, _DECOY = 100, 12, 14
_TAGS, _OTHER_HOLDERS, _NOISE_TAGS = 3, 20, 200


def best_overlaps(planted: list[set[str]], found: Sequence[Sequence[str]]) -> np.ndarray:
    """For each planted group, its highest Jaccard index with a group that was found."""
    return np.array(
        [max((len(own & set(each)) / len(own | set(each)) for each in found), default=0) for own in planted]
    )


def hidden_groups(blocks: int, seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame, list[set[str]]]:
    """Edges, nodes and the groups, one in each block of 100 nodes.

    A group has 12 nodes, 95% of their links, and three tags, each of which is also on 20 other nodes. Each block also
    has two decoys: a clique of 14 without a common tag, and 14 nodes with three common tags but no links of their own.
    Every node has four random links on average, and three random tags.
    """
    random, count = np.random.default_rng(seed), blocks * _BLOCK
    starts = _BLOCK * np.arange(blocks)[:, None, None]
    inner, decoys = (np.column_stack(np.triu_indices(size, 1)) + starts for size in (_SIZE, _DECOY))
    inner = inner[random.random(inner.shape[:2]) < 0.95]
    pairs = np.r_[inner, decoys.reshape(-1, 2) + _SIZE, random.integers(0, count, (2 * count, 2))]
    pairs = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)

    ids = [f"n{each:07}" for each in random.permutation(count)]
    tags = [{f"noise{each}" for each in row} for row in random.integers(0, _NOISE_TAGS, (count, _TAGS)).tolist()]
    groups = []
    for block, start in enumerate(range(0, count, _BLOCK)):
        members, rest = range(start, start + _SIZE), start + _SIZE + _DECOY
        for tag in range(_TAGS):
            others = rest + _DECOY + _OTHER_HOLDERS * tag
            for node in [*members, *range(others, others + _OTHER_HOLDERS)]:
                tags[node].add(f"group{block}_{tag}")
            for node in range(rest, rest + _DECOY):
                tags[node].add(f"scattered{block}_{tag}")
        groups.append({ids[node] for node in members})
    names = pl.Series(ids)
    edges = pl.DataFrame({"source": names.gather(pairs[:, 0]), "target": names.gather(pairs[:, 1])})
    return edges, pl.DataFrame({"node": names, "tags": [sorted(each) for each in tags]}), groups
