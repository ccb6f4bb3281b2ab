"""Votes under attack, and trading networks with planted fraud rings."""

from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm


def generated_votes(raters: int, items: int, count: int, seed: int = 0) -> pl.DataFrame:
    """About `count` votes from 1 to 5. Raters differ in activity, leniency and care, and items in fame and merit."""
    random = np.random.default_rng(seed)

    def drawn(size: int, spread: float) -> np.ndarray:
        shares = random.lognormal(0, spread, size)
        return random.permutation(np.repeat(np.arange(size), random.multinomial(count, shares / shares.sum())))

    pairs = pl.DataFrame({"source": drawn(raters, 0.8), "target": drawn(items, 1.3)}).unique(maintain_order=True)
    rater, item = pairs.to_numpy().T
    noise = random.normal(0, 0.4, raters)[rater] + random.normal(0, random.uniform(0.6, 1.2, raters)[rater])
    return pairs.with_columns(weight=np.clip(np.rint(random.normal(3.4, 0.6, items)[item] + noise), 1, 5))


def movielens_votes(data: Path) -> pl.DataFrame:
    rows = pl.read_csv(data / "movielens-100k/u.data.gz", separator="\t", has_header=False)
    return rows.select(source=pl.nth(0), target=pl.nth(1), weight=pl.nth(2).cast(pl.Float64))


def attack_votes(votes: pl.DataFrame, kind: str, count: int, seed: int = 0) -> pl.DataFrame:
    """The votes of `count` new raters, each as active as a real one drawn at random, on items drawn at random.

    spammers give 5 to one item and 1 to the rest, and random raters any vote. colluders all give 5 to the same ten poor
    items and 1 to the same ten good ones, and hide behind a real rater's vote on each of their other items.
    """
    random = np.random.default_rng(seed)
    items = votes.group_by("target").agg(pl.col("weight").sort(), mean=pl.mean("weight")).sort("mean", "target")
    ids, given = items["target"].to_numpy(), items["weight"].to_list()
    known = np.flatnonzero(items["weight"].list.len().to_numpy() >= 20)
    quarter = len(known) // 4
    targets = np.r_[random.choice(known[:quarter], 10, False), random.choice(known[-quarter:], 10, False)]
    activity = np.sort(votes["source"].value_counts()["count"].to_numpy())
    rows = []
    for rater, size in enumerate(random.choice(activity, count), votes["source"].max() + 1):
        chosen = random.choice(len(ids), size, False)
        if kind == "colluders":
            chosen = np.r_[targets, np.setdiff1d(chosen[20:], targets)]
            values = [5] * 10 + [1] * 10 + [given[item][random.integers(len(given[item]))] for item in chosen[20:]]
        else:
            values = random.integers(1, 6, size) if kind == "random" else [5] + [1] * (size - 1)
        rows += [(rater, item, float(value)) for item, value in zip(ids[chosen], values, strict=True)]
    return pl.DataFrame(rows, votes.schema, orient="row")


def vote_graph(votes: pl.DataFrame, path: str | Path = ":memory:") -> pm.Graph:
    return pm.load(path, edges=votes, directed=True, source_kind="user", target_kind="item")


def attack_outcome(clean: pm.Result, attacked: pm.Result, attack: pl.DataFrame) -> tuple[float, float, float]:
    """The AUC of low trust as the sign of an attacker, and the mean shift of the ratings and of the plain means.

    Shifts are taken over the items that all attackers rate, or over all items if there are none.
    """
    raters = attacked["raters"].with_columns(rank=pl.col("trust").rank())
    honest = raters.filter(~pl.col("node").is_in([f"user:{each}" for each in attack["source"].unique()]))
    count, attackers = honest.height, attack["source"].n_unique()
    area = (honest["rank"].sum() - count * (count + 1) / 2) / count / attackers
    both = clean.table.join(attacked.table, "node")
    targets = both.filter(pl.col("votes_right") - pl.col("votes") == attackers)
    both = targets if targets.height else both
    return area, *((both[name] - both[f"{name}_right"]).abs().mean() for name in ("rating", "mean"))


def with_rings(
    trades: pl.DataFrame, rings: int, *, missing: float = 0.1, victims: int = 0, cover: int = 10, seed: int = 0
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The trades among nodes numbered from 0 with new rings, and their members as `node, state, ring`.

    A ring has 5 to 10 fraudsters and as many accomplices, drawn separately, and lacks the share `missing` of the links
    between them. An accomplice also trades with 2 to `cover` ordinary nodes, and a fraudster with `victims` of them.
    """
    random = np.random.default_rng(seed)
    ends = trades.to_numpy().ravel()
    ordinary = np.unique(ends)
    total, members, added = int(ends.max()) + 1, [], []
    for ring in range(rings):
        sizes = random.integers(5, 11, 2)
        fraud, accomplices = np.split(total + np.arange(sizes.sum()), sizes[:1])
        total += sizes.sum()
        members += [(each, "fraud", ring) for each in fraud] + [(each, "accomplice", ring) for each in accomplices]
        added += [(one, other) for one in fraud for other in accomplices if random.random() >= missing]
        added += [(one, other) for one in accomplices for other in random.choice(ends, random.integers(2, cover + 1))]
        added += [(one, other) for one in fraud for other in random.choice(ordinary, victims)]
    name = random.permutation(total)  # so that the order of the ids gives nothing away
    pairs = name[np.r_[ends.reshape(-1, 2), np.array(added, np.int64).reshape(-1, 2)]]
    rows = [(str(name[node]), state, ring) for node, state, ring in members]
    return pl.DataFrame(pairs, ["source", "target"], orient="row"), pl.DataFrame(
        rows, {"node": pl.String, "state": pl.String, "ring": pl.Int64}, orient="row"
    )


def precision_and_recall(found: pl.DataFrame, planted: pl.DataFrame, state: str) -> tuple[float, float]:
    flagged, true = (set(each.filter(state=state)["node"]) for each in (found, planted))
    return len(flagged & true) / max(len(flagged), 1), len(flagged & true) / len(true)
