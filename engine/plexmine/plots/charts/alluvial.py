"""Where an alluvial picture's blocks and ribbons go."""

from typing import NamedTuple

import polars as pl

from plexmine.plots.style import COLOURS, GREY

OTHERS = -1
"""The number of the block that holds a column's small communities."""
SPARE = "#808080"
"""The colour of those for which no other is left."""

_MOST_BLOCKS = 14
_GAP = 4
_THINNEST_BLOCK, _THINNEST_RIBBON = 3, 0.5
_MOST_RIBBONS = 1200
_SWEEPS = 4

_Block = tuple[int, int]


class Alluvial(NamedTuple):
    blocks: pl.DataFrame
    """Rows `column, community, size, top, bottom, colour`, in pixels from the top."""
    ribbons: pl.DataFrame
    """Rows `column, community, later, nodes, thickness, colour`, and where each `leaves` and `arrives`."""
    left_out: float
    """The share of all that flows which has no ribbon."""


def lay_out(members: pl.DataFrame, height: int) -> Alluvial:
    """From rows `column, node, community`, where the columns count from 0."""
    sizes = members.group_by("column", "community").agg(size=pl.len().cast(pl.Int64))
    pixels = (height - _GAP * _MOST_BLOCKS) / members.group_by("column").len()["len"].cast(pl.Int64).sort()[-1]
    sizes = sizes.sort("column", "size", "community", descending=[False, True, False])
    has_room = (pl.int_range(pl.len()).over("column") < _MOST_BLOCKS) & (pl.col("size") * pixels >= _THINNEST_BLOCK)
    sizes = sizes.with_columns(block=pl.when(has_room).then("community").otherwise(OTHERS))
    blocks = sizes.group_by("column", community="block", maintain_order=True).agg(pl.sum("size"))
    members = members.join(sizes, ["column", "community"]).select("column", "node", community="block")
    flows = _flows(members)

    blocks = _ordered(blocks, flows)
    room = pl.col("size") * pixels + _GAP
    blocks = blocks.with_columns(top=(room.cum_sum() - room + (height + _GAP - room.sum()) / 2).over("column"))
    blocks = blocks.with_columns(
        bottom=pl.col("top") + pl.col("size") * pixels,
        colour=pl.col("community").replace_strict(_colours(blocks), return_dtype=pl.String),
    )
    ribbons = flows.with_columns(thickness=pl.col("nodes") * pixels).filter(pl.col("thickness") >= _THINNEST_RIBBON)
    ribbons = ribbons.sort("nodes", descending=True, maintain_order=True).head(_MOST_RIBBONS)
    left_out = 1 - float(ribbons["nodes"].sum()) / float(flows["nodes"].sum()) if len(flows) else 0.0
    return Alluvial(blocks, _attached(ribbons, blocks), left_out)


def _flows(members: pl.DataFrame) -> pl.DataFrame:
    """A node in several communities is shared out among its ribbons, so that they never overflow a block."""
    members = members.with_columns(held=pl.len().over("column", "node"))
    later = members.select("node", column=pl.col("column") - 1, later="community", held_later="held")
    pairs = members.join(later, ["column", "node"]).with_columns(parts=pl.max_horizontal("held", "held_later"))
    counts = pairs.group_by("column", "community", "later", "parts").len().sort(pl.all())
    shared_out = (pl.col("len") / pl.col("parts")).sum()
    return counts.group_by("column", "community", "later", maintain_order=True).agg(nodes=shared_out)


def _ordered(blocks: pl.DataFrame, flows: pl.DataFrame) -> pl.DataFrame:
    """Each block moves to the mean height of those that it shares members with, so that few ribbons cross."""
    size: dict[_Block, int] = {(column, community): count for column, community, count in blocks.rows()}
    columns: list[list[_Block]] = [[] for _ in range(max(size)[0] + 1)]
    for block in size:
        columns[block[0]].append(block)
    partners: dict[tuple[_Block, int], list[tuple[_Block, float]]] = {}
    for column, community, later, nodes in flows.filter(pl.min_horizontal("community", "later") != OTHERS).rows():
        one, two = (column, community), (column + 1, later)
        # Squared, so that the main ribbon runs straight.
        partners.setdefault((two, 1), []).append((one, nodes**2))
        partners.setdefault((one, -1), []).append((two, nodes**2))
    middle: dict[_Block, float] = {}

    def wanted(block: _Block, way: int) -> tuple[bool, float]:
        pulls = [(middle[other], pull) for other, pull in partners.get((block, way), []) if other in middle]
        total = sum(pull for _, pull in pulls)
        return block[1] == OTHERS, sum(at * pull for at, pull in pulls) / total if pulls else middle.get(block, 1.0)

    for sweep in range(2 * _SWEEPS + 1):
        way = -1 if sweep % 2 else 1
        for some in columns[::way]:
            some.sort(key=lambda block: wanted(block, way))
            reached, total = 0, sum(size[block] for block in some)
            for block in some:
                middle[block] = (reached + size[block] / 2) / total
                reached += size[block]
    return pl.DataFrame([(*block, size[block]) for some in columns for block in some], blocks.schema, orient="row")


def _colours(blocks: pl.DataFrame) -> dict[int, str]:
    """The largest choose first. A colour is used again, but not in the same column or the next."""
    named = blocks.filter(pl.col("community") != OTHERS)
    lives = named.group_by("community").agg(pl.sum("size"), first=pl.min("column"), last=pl.max("column"))
    lives = lives.sort(-pl.col("size"), "community")
    # Those of one column come last, and the columns take turns, so that none is left all grey.
    is_brief = pl.col("first") == pl.col("last")
    turn = pl.when(is_brief).then(pl.int_range(pl.len()).over("first", "last")).otherwise(-1)
    taken: dict[str, list[tuple[int, int]]] = {colour: [] for colour in COLOURS}
    colours = {OTHERS: GREY}
    for community, _, first, last in lives.sort(turn, maintain_order=True).rows():
        free = [colour for colour, spans in taken.items() if all(b < first - 1 or a > last + 1 for a, b in spans)]
        colours[community] = min(free, key=lambda colour: len(taken[colour]), default=SPARE)
        taken.get(colours[community], []).append((first, last))
    return colours


def _attached(ribbons: pl.DataFrame, blocks: pl.DataFrame) -> pl.DataFrame:
    """At each end the ribbons lie in the order of their other ends."""
    later = blocks.select(column=pl.col("column") - 1, later="community", later_top="top")
    ribbons = ribbons.join(blocks.select("column", "community", "top", "colour"), ["column", "community"])
    ribbons = ribbons.join(later, ["column", "later"]).sort("column", "top", "later_top")
    above = pl.col("thickness").cum_sum() - pl.col("thickness")
    return ribbons.with_columns(
        leaves=pl.col("top") + above.over("column", "community"),
        arrives=pl.col("later_top") + above.over("column", "later"),
    ).drop("top", "later_top")
