"""Rules worth trying, from the layers and attributes that go with the layer's links."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.selectors import chosen_attributes, describe_nodes
from plexmine.errors import PlexmineError
from plexmine.prediction.links.known import among, distinct
from plexmine.prediction.rules.facts import Facts, Trait
from plexmine.prediction.rules.grounding import Grounder
from plexmine.prediction.rules.syntax import Atom, Rule

_MOST_LAYERS = 5
_MOST_ATTRIBUTES = 4
_SAMPLE = 5_000
_LEAST_DEVIATIONS = 2.5


def likenesses(graph: Graph, attributes: Sequence[str] | None, ignore: Sequence[str] | None) -> list[Atom]:
    """`same` or `similar` for each attribute in use."""
    if not chosen_attributes(graph.contents.node_attributes, attributes, ignore):
        return []
    try:
        scales = describe_nodes(graph, attributes, ignore, None, 5).scales
    except PlexmineError:  # all look like ids
        return []
    return [Atom("similar" if scale.kind == "intervals" else "same", scale.attribute) for scale in scales]


def propose(grounder: Grounder, alike: Sequence[Atom], traits: dict[Trait, pl.Series], seed: int) -> list[Rule]:
    facts = grounder.facts
    head, own = Atom("link", facts.layer), Atom("known", facts.layer)
    layers, alike = _overlapping_layers(facts), [] if facts.nodes.two_mode else _telling(grounder, alike, seed)
    is_directed = facts.layer in facts.directed

    def at(atom: Atom, variables: str) -> Atom:
        return atom._replace(variables=tuple(variables))

    bodies: list[tuple[Atom, ...]] = [(atom,) for atom in (*layers, *alike)]
    bodies += [(at(atom, "BA"),) for atom in layers if is_directed and atom.name in facts.directed]
    bodies += [*combinations(layers[:3], 2), *combinations(alike[:3], 2)]
    bodies += [(trait, layer) for trait in alike[:3] for layer in layers[:2]]
    bodies.append((at(own, "AC"), at(own, "DC"), at(own, "DB")))
    if not facts.nodes.two_mode:
        path = at(own, "AC"), at(own, "CB")
        bodies += [path, (at(head, "AC"), at(head, "CB"))]
        bodies += [(*path, atom) for atom in (*layers[:2], *alike[:2])]
        bodies += [(at(atom, "AC"), path[1]) for atom in layers]
        bodies += [(at(atom, "AC"), at(atom, "CB")) for atom in layers[:3]]
        codes = [atom for atom in alike if atom.kind == "same" and traits["same", atom.name, ""].dtype != pl.List]
        bodies += [(at(atom, "AC"), path[1]) for atom in codes[:2] if not atom.negated]
    if is_directed:
        bodies += [(at(head, "BA"),), (at(own, "BA"),), (at(own, "CA"), at(own, "CB")), (at(own, "AC"), at(own, "BC"))]
        bodies += [(at(own, "AC"), at(atom, "CB")) for atom in layers[:3]]
    against = [atom._replace(negated=not atom.negated) for atom in (*layers, *alike)]
    against += [at(own, "BA")._replace(negated=True)] * is_directed
    return [Rule(body, head) for body in bodies] + [Rule((atom,), head._replace(negated=True)) for atom in against]


def _overlapping_layers(facts: Facts) -> list[Atom]:
    linked, overlaps = facts.linked(), {}
    for name, links in facts.links.items():
        if name != facts.layer and links.height:
            codes = distinct(facts.codes_in(name))
            overlaps[name] = among(codes, linked).sum() / np.sqrt(len(codes))
    return [Atom("link", name) for name in sorted(overlaps, key=lambda name: -overlaps[name])[:_MOST_LAYERS]]


def _telling(grounder: Grounder, alike: Sequence[Atom], seed: int) -> list[Atom]:
    """The likenesses that linked pairs have more often than the same ends shuffled, or negated if less often."""
    facts, random = grounder.facts, np.random.default_rng(seed)
    links = facts.links[facts.layer]
    if not alike or links.is_empty():
        return []
    sources, targets = (random.choice(links[end].to_numpy(), 4 * _SAMPLE) for end in ("source", "target"))
    samples = random.permutation(facts.linked())[:_SAMPLE], facts.codes(sources, targets)[sources != targets]
    means = []
    for codes in samples:
        grounder.infer(codes)
        terms = [grounder.terms(Rule((atom,), Atom("link", facts.layer))) for atom in alike]
        ways = 1 if facts.layer in facts.directed else 2
        means.append(
            np.array([(each["constant"] * each["count"]).to_numpy().sum() for each in terms]) / ways / len(codes)
        )
    pooled = (means[0] + means[1]) / 2
    deviations = (means[0] - means[1]) / np.sqrt(pooled * (1 - pooled) / len(samples[0]) + 1e-12)
    best = np.argsort(-np.abs(deviations), kind="stable")[:_MOST_ATTRIBUTES]
    return [
        alike[place]._replace(negated=bool(deviations[place] < 0))
        for place in best
        if abs(deviations[place]) >= _LEAST_DEVIATIONS
    ]
