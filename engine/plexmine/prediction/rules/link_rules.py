"""Missing links from weighted rules."""

from collections.abc import Sequence
from contextlib import closing
from typing import Annotated, Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Longs
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Count, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.errors import PlexmineError, listing, unknown
from plexmine.measures.similarity.best_pairs import ends_of
from plexmine.measures.similarity.node_similarity import asked_for
from plexmine.prediction.links.known import among
from plexmine.prediction.links.quality import Ranking
from plexmine.prediction.requests import names_of
from plexmine.prediction.rules.candidates import affordable
from plexmine.prediction.rules.facts import Facts, facts_of, read_traits, trait_of
from plexmine.prediction.rules.grounding import Grounder
from plexmine.prediction.rules.model import Inferred, infer, with_weights
from plexmine.prediction.rules.proposals import likenesses, propose
from plexmine.prediction.rules.reasons import reasons_for
from plexmine.prediction.rules.syntax import Atom, Rule, read_rules


@analysis
def link_rules(
    graph: Graph,
    *,
    rules: object = None,
    layer: str | None = None,
    k: Count = 10,
    pairs: object = None,
    directed: bool = True,
    soft_links: bool = False,
    test_share: Annotated[float, Range(least=0, below=1)] = 0,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    max_pairs: Annotated[int, Range(least=1, most=10_000_000)] = 100_000,
    seed: Seed = 0,
) -> Result:
    """The missing links that weighted rules imply, as in probabilistic soft logic.

    Rows `source, target, score, reason`, best first. Each unlinked pair gets a truth between 0 and 1, all together so
    that the rules are broken least (Bach et al. 2017, with squared hinges). The reason names the rules that hold it up.

    A rule reads `2: same office and advice implies friendship`, or with variables
    `friendship(A, C) and friendship(C, B) implies friendship(A, B)`. A weight that is left out is learnt from held-out
    links. Without any rules, some are proposed from the layers and attributes, and those that help are kept. The part
    `rules` lists them, and its column `text` can be given back as `rules`.

    Args:
        rules: Rules, one a line or between semicolons, or a .txt or .rules file of them.
        layer: The layer to predict. By default the one that the rules end in, or else the largest.
        k: How many links.
        pairs: Score these pairs instead: a file, frame or SELECT with a source and a target.
        directed: Follow the direction of the layers that have one.
        soft_links: Read the weight of a link as its truth, between 0 and 1.
        test_share: Also hide this share of the links, do everything again without them, and report in the summary how
            well they are found.
        attributes: Propose rules on only these node attributes.
        ignore: Propose no rules on these node attributes.
        max_pairs: The most pairs to infer. Past it, those with the most support are chosen and the rest score 0.
        seed: Seeds the choice of held-out links.
    """
    given = None if rules is None else read_rules(rules)
    facts = facts_of(graph, _layer_to_predict(graph, given, layer), directed=directed, soft_links=soft_links)
    alike = [] if given else likenesses(graph, attributes, ignore)
    traits = read_traits(graph, [atom for rule in given or () for atom in rule.body] + alike)
    sources, targets = asked_for(graph, None, pairs)
    asked = None if targets is None else facts.codes(sources, targets)

    def solved(facts: Facts, asked: Longs | None) -> tuple[list[Rule], Inferred]:
        grounder.use(facts)
        tried = given or affordable(grounder, propose(grounder, alike, traits, seed), max_pairs)
        weighted = with_weights(grounder, facts, _with_prior(tried, facts.layer), max_pairs, seed, prune=not given)
        return weighted, infer(grounder, facts, weighted, max_pairs, asked)

    # Sums over several threads would depend on their number.
    with closing(Grounder(traits, facts)) as grounder, libraries_on_one_thread():
        tested = {}
        if test_share:
            [(rest, hidden)] = facts.folds(test_share, 1, seed + 1)
            tested = _quality(solved(rest, None)[1], hidden, rest.open_count())
        weighted, found = solved(facts, asked)
        rows = _best(found, k) if asked is None else _asked(facts, found, asked)
        places = rows["place"].drop_nulls().to_numpy()
        reasons = reasons_for(grounder, weighted, found.codes[places], found.pulls[places], names_of(graph))
    if len(found.codes) < facts.open_count():
        note(f"Of {facts.open_count():,} unlinked pairs, {len(found.codes):,} were inferred. Raise max_pairs for more.")
    if given and (idle := [rule for rule, count in zip(weighted, found.groundings, strict=True) if not count]):
        warn(f"These rules bear on no unlinked pair: {listing(idle)}.")
    if targets is None:
        sources, targets = ends_of(found.codes[places])
    table = rows.select(
        source=graph.node_ids.gather(sources),
        target=graph.node_ids.gather(targets),
        score="score",
        reason=rows["reason"].scatter(rows["place"].is_not_null().arg_true(), reasons),
    )
    summary = {"layer": facts.layer, "directed": facts.layer in facts.directed, "candidates": len(found.codes)}
    return Result(table, {"rules": _rule_table(weighted, found)}, summary | {"energy": found.energy} | tested)


def _layer_to_predict(graph: Graph, rules: Sequence[Rule] | None, layer: str | None) -> str:
    names = sorted(each.name for each in graph.layers)
    for atom in (atom for rule in rules or () for atom in (*rule.body, rule.head)):
        if not trait_of(atom) and atom.name not in names:
            if atom.name in graph.contents.node_attributes:
                raise PlexmineError(f"{atom.name} is an attribute. Write same {atom.name}, or {atom.name}(A) = value.")
            raise unknown("layer", atom.name, names, "this view")
    heads = sorted({rule.head.name for rule in rules or ()} | ({layer} if layer else set()))
    if len(heads) > 1:
        raise PlexmineError(f"One layer is predicted at a time, not {listing(heads)}. End all rules in the same one.")
    if not names:
        raise PlexmineError("link_rules needs edges between different nodes, and this graph has none.")
    if heads:
        return heads[0]
    largest = min(graph.layers, key=lambda each: (-each.edges, each.name)).name
    if len(names) > 1:
        note(f"The largest layer, {largest}, was predicted. Choose another with layer.")
    return largest


def _with_prior(rules: Sequence[Rule], layer: str) -> list[Rule]:
    """It makes the answer unique, and is the unit of the weights that are learnt."""
    rules = [rule._replace(weight=rule.weight or 1.0) if rule.is_prior else rule for rule in rules]
    return rules + [Rule((), Atom("link", layer, negated=True), 1.0)] * (not any(rule.is_prior for rule in rules))


def _best(found: Inferred, k: int) -> pl.DataFrame:
    # Rounded above the solver's error, so that equal pairs stand in node order.
    rows = pl.DataFrame({"place": np.arange(len(found.codes)), "score": found.truths.round(7)})
    best = rows.filter(pl.col("score") > 0).sort("score", descending=True, maintain_order=True).head(k)
    return best.with_columns(reason=pl.lit(""))


def _asked(facts: Facts, found: Inferred, asked: Longs) -> pl.DataFrame:
    inferred = pl.DataFrame({"code": found.codes, "score": found.truths.round(7)}).with_row_index("place")
    linked = pl.DataFrame({"code": facts.codes_in(facts.layer), "truth": facts.links[facts.layer]["truth"]}).unique()
    rows = pl.DataFrame({"code": asked})
    for other in (inferred, linked):
        rows = rows.join(other, "code", "left", maintain_order="left")
    reason = (
        pl.when(pl.col("truth").is_null()).then(pl.lit("they cannot be linked")).otherwise(pl.lit("linked already"))
    )
    return rows.select("place", score=pl.coalesce("score", "truth", 0.0), reason=reason)


def _quality(found: Inferred, hidden: Longs, open_count: int) -> dict[str, Any]:
    """Among all unlinked pairs: those that were not inferred tie at 0."""
    if open_count <= len(hidden):
        raise PlexmineError("The layer links all pairs, so a test has nothing to rank. Leave out test_share.")
    linked = among(found.codes, hidden)
    missed = len(hidden) - linked.sum()
    weights = np.r_[np.ones(len(linked)), missed, open_count - len(linked) - missed]
    scores, linked = np.r_[found.truths.round(7), 0, 0], np.r_[linked, True, False]
    ranking = Ranking(scores[weights > 0], linked[weights > 0], weights[weights > 0])
    figures = {"auc": ranking.auc(), "average_precision": ranking.average_precision()}
    return {"hidden": len(hidden), **figures, "chance_precision": len(hidden) / open_count}


def _rule_table(rules: Sequence[Rule], found: Inferred) -> pl.DataFrame:
    """`share` is a rule's part in all pull upwards, or if it is negative in all pull downwards."""
    up, down = found.pulls.maximum(0).sum(axis=0), found.pulls.minimum(0).sum(axis=0)
    shares = np.where([rule.head.negated for rule in rules], down / (-down.sum() or 1), up / (up.sum() or 1))
    table = {
        "rule": [str(rule) for rule in rules],
        "weight": [rule.weight for rule in rules],
        "share": shares,
        "groundings": found.groundings,
        "text": [f"{rule.weight!r}: {rule}" for rule in rules],
    }
    return pl.DataFrame(table).sort("share", descending=True, maintain_order=True)
