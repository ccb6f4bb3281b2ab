"""A benchmark whose communities are known: a degree-corrected block model with attributes and layers."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Annotated, Any, NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Ints
from plexmine.core.generated import EdgeBatch, Generated
from plexmine.core.options import Count, Fraction, Positive, Range, Seed
from plexmine.core.registry import generator
from plexmine.errors import PlexmineError
from plexmine.generators.chung_lu import BYTES_A_NODE, edges_among, falling, power_law_degrees
from plexmine.generators.coins import Coins
from plexmine.generators.sizes import Exponent, check_size

Few = Annotated[int, Range(least=0, most=1000)]

_TOLERANCE = 1e-3
_MOST_ROUNDS = 300


class _Layer(NamedTuple):
    community: Ints
    inner: Coins
    inner_order: Ints
    outer: Coins


@generator
def planted(
    *,
    nodes: Count = 1000,
    communities: Annotated[int, Range(least=2)] = 10,
    mean_degree: Positive = 15.0,
    mixing: Fraction = 0.2,
    exponent: Exponent = 2.5,
    max_degree: Positive | None = None,
    size_ratio: Annotated[float, Range(least=1, most=1e6)] = 3.0,
    layer_count: Annotated[int, Range(least=1, most=1000)] = 1,
    switching: Fraction = 0.0,
    category_count: Few = 2,
    number_count: Few = 1,
    noise_count: Few = 1,
    fidelity: Fraction = 0.8,
    seed: Seed = 0,
) -> Generated:
    """A benchmark with planted communities, heavy-tailed degrees, attributes that hint at them, and layers.

    Each undirected layer is a degree-corrected block model, scaled so that the expected mean degree and mixing are
    those asked for. The answer is the attribute `community` (c0, c1, …), so give `ignore=["community"]` to a
    method that reads attributes. With `switching`, each layer's own answer is `community_1`, `community_2`, …

    Args:
        nodes: The number of nodes.
        communities: The number of communities.
        mean_degree: The expected mean degree in each layer.
        mixing: The expected share of edges that join two communities.
        exponent: The exponent of the power law of degrees.
        max_degree: The highest expected degree. By default √(nodes × mean_degree); `mean_degree` makes all equal.
        size_ratio: How many times as large as the smallest community the largest is.
        layer_count: The number of layers. They share the nodes' expected degrees.
        switching: The chance that a node is in another community than its own, drawn anew for each layer.
        category_count: How many attributes `category_1`, … have a value for each community.
        number_count: How many attributes `number_1`, … are normal around a mean for each community.
        noise_count: How many attributes `noise_1`, … are categories that have nothing to do with the communities.
        fidelity: The chance that a category is that of the node's community and not a random one, and the share of a
            number's variance that lies between the communities.
        seed: Decides everything.
    """
    if nodes < 2 * communities:
        raise PlexmineError(
            f"{nodes:,} nodes are too few for {communities:,} communities. Lower communities, or add nodes."
        )
    expected, columns = layer_count * nodes * mean_degree / 2, category_count + number_count + noise_count
    check_size("planted", expected, nodes * (BYTES_A_NODE + 80 * layer_count + 16 * columns))
    # Apart, so that asking for other attributes leaves the edges as they are.
    for_nodes, for_attributes = np.random.default_rng(seed).spawn(2)
    weights = for_nodes.permutation(power_law_degrees("planted", nodes, mean_degree, exponent, max_degree))
    shares = np.r_[0, np.geomspace(size_ratio, 1, communities).cumsum()]
    sizes = np.sort(2 + np.diff(np.rint(shares / shares[-1] * (nodes - 2 * communities))).astype(np.int64))[::-1]
    community = for_nodes.permutation(np.repeat(np.arange(communities, dtype=np.int32), sizes))
    order, attributes = falling(weights), {"community": _named(community)}
    if switching:
        layers = [
            _layer(weights, order, _switched(community, communities, switching, for_nodes), mixing)
            for _ in range(layer_count)
        ]
        attributes |= {f"community_{index}": _named(each.community) for index, each in enumerate(layers, 1)}
    else:
        layers = [_layer(weights, order, community, mixing)] * layer_count
    attributes |= _attributes(
        community, communities, (category_count, number_count, noise_count), fidelity, for_attributes
    )

    def draw() -> Iterator[EdgeBatch]:
        for index, layer in enumerate(layers):
            inside = edges_among(layer.inner, layer.inner_order, (seed, index, 1))
            between = edges_among(layer.outer, order, (seed, index, 2), apart=layer.community)
            yield from (batch._replace(layer=index) for batch in chain(inside, between))

    return Generated(nodes, draw, False, expected, attributes, layer_count=layer_count)


def _named(community: Ints) -> pl.Series:
    """As text, so that no method cuts the numbers into ranges."""
    return "c" + pl.Series(community).cast(pl.String)


def _switched(community: Ints, k: int, chance: float, random: np.random.Generator) -> Ints:
    other = (community + random.integers(1, k, len(community))) % k
    return np.where(random.random(len(community)) < chance, other, community).astype(np.int32)


def _layer(weights: Floats, order: Ints, community: Ints, mixing: float) -> _Layer:
    grouped = order[np.argsort(community[order], kind="stable")]
    own, sizes, later = community[grouped], np.bincount(community), np.arange(len(order)) + 1
    inner = Coins.of(weights[grouped], weights[grouped], later, sizes.cumsum()[own])
    outer = Coins.of(weights[order], weights[order], later)

    def scaled(coins: Coins, scale: Any) -> Coins:
        return coins._replace(weights=coins.weights * scale)

    def inside(scales: Floats) -> Floats:
        return np.bincount(own, scaled(inner, scales[own]).expected()).astype(np.float64)

    def between(scale: Floats) -> Floats:
        return np.array([scaled(outer, scale).expected().sum() - scaled(inner, scale).expected().sum()])

    volumes, total = np.bincount(community, weights), np.array([weights.sum()])
    inner_scales = _scales(
        inside, (1 - mixing) * volumes / 2, "inside a community", "raise mixing, or lower communities"
    )
    outer_scale = _scales(between, mixing * total / 2, "between the communities", "or lower mixing")
    return _Layer(community, scaled(inner, inner_scales[own]), grouped, scaled(outer, outer_scale))


def _scales(edges_at: Callable[[Floats], Floats], wanted: Floats, place: str, mend: str) -> Floats:
    """The scales at which the expected edges are those wanted, although no pair counts more than once."""
    scales = np.where(wanted > 0, 1e-12, 0.0)
    for _ in range(_MOST_ROUNDS):
        found = edges_at(scales)
        if (abs(found - wanted) <= _TOLERANCE * wanted).all():
            return scales
        if ((found <= 0) & (wanted > 0)).any() or scales.max() > 1e12:
            break
        scales *= np.divide(wanted, found, out=np.zeros_like(wanted), where=found > 0)
    raise PlexmineError(f"There are too few pairs {place} for its edges. Lower mean_degree or max_degree, {mend}.")


def _attributes(
    community: Ints, k: int, counts: tuple[int, int, int], fidelity: float, random: np.random.Generator
) -> dict[str, Any]:
    size, names = len(community), _named(np.arange(k, dtype=np.int32))

    def category(faithful: float) -> pl.Series:
        return names.gather(np.where(random.random(size) < faithful, community, random.integers(0, k, size)))

    def number() -> Floats:
        means = random.normal(size=k)[community]
        signal = (means - means.mean()) / means.std()
        return np.asarray(fidelity**0.5 * signal + (1 - fidelity) ** 0.5 * random.normal(size=size))

    makers: dict[str, Callable[[], Any]] = {
        "category": lambda: category(fidelity),
        "number": number,
        "noise": lambda: category(0),
    }
    return {
        f"{name}_{index + 1}": make()
        for (name, make), count in zip(makers.items(), counts, strict=True)
        for index in range(count)
    }
