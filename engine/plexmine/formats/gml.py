"""GML: nested lists of keys and values. Tokens are placed by running sums, without a loop in Python."""

import html
import re
from itertools import islice

import polars as pl

from plexmine.formats.attribute_text import inferred
from plexmine.formats.column_names import shielded
from plexmine.formats.graph_assembly import DEEPEST_NESTING, MalformedError, assemble
from plexmine.formats.graph_tables import GraphTables
from plexmine.formats.text_rows import on_all_cores

_TOKEN = re.compile(r'"[^"]*"|[^\s\[\]"]+|[\[\]]', re.ASCII)
_COMMENT = r'("[^"]*")|(^|\s)#[^\n]*'
_REFERENCE = re.compile(r"&#?\w+;")
_NEEDED = {"node": ("id",), "edge": ("source", "target")}
_DRAWING = ["graphics", "LabelGraphics", "edgeAnchor"]


def read_gml(text: str) -> GraphTables:
    if "#" in text:
        text = pl.Series([text]).str.replace_all(_COMMENT, "${1}${2}").item()
    pairs, notes = _pairs(text), list[str]()
    graphs = pairs.filter(pl.col("opens") & (pl.col("depth") == 0)).filter(pl.col("key").str.to_lowercase() == "graph")
    if graphs.height != 1:
        raise MalformedError(f"It holds {graphs.height} graphs, and needs one: graph [ node [ ... ] edge [ ... ] ].")
    settings = pairs.filter(~pl.col("opens") & (pl.col("depth") == 1))
    directed = settings.filter(pl.col("key") == "directed")["value"].str.strip_chars('"').is_in(["1", "true"]).any()
    if not settings["key"].is_in(["directed", "multigraph"]).all():
        notes.append("Attributes of the graph as a whole were left out.")
    pairs = _flattened(pairs.with_columns(item=(pl.col("depth") <= 1).cum_sum()), notes)
    nodes, edges = (_columns(pairs, kind, needed, text) for kind, needed in _NEEDED.items())
    ends = _text(edges.pop("source")), _text(edges.pop("target"))
    ids, labels = _text(nodes.pop("id")), nodes.pop("label", None)
    edge_columns = {name: _typed(column) for name, column in edges.items()}
    if "value" in edges and "weight" not in edges and edge_columns["value"].dtype.is_numeric():
        edge_columns["value"] = edge_columns["value"].alias("weight")
        notes.append("The edges' value is their weight.")
    if labels is not None and labels.dtype == pl.List:
        nodes["label"], labels = labels, None
    node_columns = map(_typed, nodes.values())
    return assemble(
        ends, edge_columns.values(), ids, node_columns, directed, notes, None if labels is None else _text(labels)
    )


def _tokens(text: str) -> pl.Series:
    """What `_TOKEN` matches. Splitting at quotes and then at spaces is several times as fast."""
    import pyarrow
    from pyarrow.compute import ascii_split_whitespace

    parts = text.split('"')
    bare = ' " '.join(parts[::2]).replace("[", " [ ").replace("]", " ] ").strip()
    words = ascii_split_whitespace(pyarrow.array([bare], pyarrow.large_string())).values
    tokens = pl.Series("token", words if bare else [], pl.String)
    if len(parts) % 2 == 0:
        raise MalformedError("A quote is never closed.")
    return tokens.scatter((tokens == '"').arg_true(), '"' + pl.Series(parts[1::2], dtype=pl.String) + '"')


def _pairs(text: str) -> pl.DataFrame:
    """Each `key` with its `value`, whether that `opens` a list, its `depth` and the `place` of its token."""
    token = pl.col("token")
    tokens = (
        _tokens(text).to_frame().with_row_index("place")
        .with_columns(opens=token == "[", closes=token == "]")
        .with_columns(depth=(pl.col("opens").cast(pl.Int32) - pl.col("closes").cast(pl.Int32)).cum_sum())
    )  # fmt: skip
    _refuse(tokens, pl.col("depth") > DEEPEST_NESTING, f"Lists are nested more than {DEEPEST_NESTING} deep.", text)
    _refuse(tokens, pl.col("depth") < 0, "A ] closes nothing.", text)
    # Short of closing brackets, keys and values take turns.
    turns = (~tokens["closes"]).arg_true()
    keys = tokens["place", "depth", "token"][turns.gather_every(2)]
    values = tokens["token", "opens", "depth"][turns.gather_every(2, 1)]
    pairs = keys.head(values.height).select(
        "place", "depth", key="token", value=values["token"], opens=values["opens"], next=values["depth"]
    )
    odd = ~pl.col("key").str.contains(r"^[\pL_]") | (pl.col("next") - pl.col("opens") != pl.col("depth"))
    _refuse(pairs, odd, "A key or its value is missing here. Text with spaces needs quotes.", text)
    if keys.height > values.height or (tokens.height and tokens["depth"][-1]):
        raise MalformedError("It breaks off before its last ].")
    return pairs.drop("next")


def _flattened(pairs: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Values in inner lists under names such as `position_x`."""
    inner = pairs.filter((pl.col("depth") >= 2) & pl.col("opens"))
    if inner.is_empty():
        return pairs
    top = pl.when(pl.col("depth") == 2).then("key").forward_fill()
    drawn = (pl.col("depth") >= 2) & top.is_in(_DRAWING)
    if inner["key"].is_in(_DRAWING).any():
        notes.append("Drawing instructions were left out.")
    pairs = pairs.filter(~drawn).with_columns(path="key")
    for depth in range(pairs.select(pl.col("depth").max()).item() - 1, 1, -1):
        parent = pl.when(pl.col("depth") == depth).then("key").forward_fill()
        pairs = pairs.with_columns(
            path=pl.when(pl.col("depth") > depth).then(parent + "_" + pl.col("path")).otherwise("path")
        )
    return pairs.with_columns(key="path").filter((pl.col("depth") < 2) | ~pl.col("opens"))


def _columns(pairs: pl.DataFrame, kind: str, needed: tuple[str, ...], text: str) -> dict[str, pl.Series]:
    """The tokens of all nodes or edges by key. A key that an item repeats gives lists."""
    is_item = (pl.col("depth") == 1) & pl.col("opens") & (pl.col("key") == kind)
    inside = pl.when(pl.col("depth") <= 1).then(is_item).forward_fill() & (pl.col("depth") > 1)
    items = pairs.filter(is_item).select("place")
    values = pairs.select("key", "value", row=is_item.cum_sum() - 1, inside=inside).filter("inside").drop("inside")
    columns = {name: pl.repeat(None, items.height, dtype=pl.String, eager=True) for name in needed}
    rows = items.with_row_index("row").select("row")
    for (name,), given in values.partition_by("key", as_dict=True, include_key=False).items():
        if (given["row"].diff() == 0).any():
            if name in needed:
                _refuse(items[given["row"]], (given["row"].diff() == 0), f"This {kind} has more than one {name}.", text)
            given = given.group_by("row", maintain_order=True).agg("value")
        if given.height < rows.height:
            given = rows.join(given, "row", "left", maintain_order="left")
        columns[name] = given["value"].alias(shielded(name))
    for name in needed:
        _refuse(items, columns[name].is_null(), f"This {kind} has no {name}.", text)
    return columns


def _typed(tokens: pl.Series) -> pl.Series:
    if tokens.dtype == pl.List:
        # networkx marks a list that has one item.
        flat = tokens.to_frame("value").with_row_index().explode("value")
        tags = pl.col("value").filter(pl.col("value") != "_networkx_list_start")
        lists = flat.with_columns(_text(flat["value"])).group_by("index", maintain_order=True).agg(tags)
        return lists["value"].alias(tokens.name)
    return _text(tokens) if tokens.str.starts_with('"').any() else inferred(tokens)


def _text(tokens: pl.Series) -> pl.Series:
    text = tokens.str.strip_chars('"')
    coded = text.filter(text.str.contains("&", literal=True)).unique()
    # Only whole references: html.unescape alone would change the &copy in a link.
    plain = {each: _REFERENCE.sub(lambda found: html.unescape(found[0]), each) for each in coded}
    return text.replace(plain) if plain else text


def _refuse(rows: pl.DataFrame, wrong: pl.Expr | pl.Series, cause: str, text: str) -> None:
    for place in on_all_cores(rows.lazy().filter(wrong).select("place"))["place"].head(1):
        [token] = islice(_TOKEN.finditer(text), place, place + 1)
        raise MalformedError(cause, len(text[: token.start() + 1].splitlines()))
