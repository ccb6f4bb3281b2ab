"""What a load is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from plexmine.formats.tables.picking import Pick
from plexmine.formats.tables.table import Reading
from plexmine.formats.tables.values import Conventions

EDGE_PARTS = ("source", "target", "layer", "weight", "time", "end_time")


@dataclass(frozen=True)
class Request:
    """The options of `plexmine.load`, which describes them."""

    edges: object = None
    nodes: object = None
    tags: object = None
    picks: Mapping[str, Pick] = field(default_factory=dict)
    """For `EDGE_PARTS`, `node_id`, `node_time`, `node_label` and `tag`."""
    directed: bool | Sequence[str] | None = None
    layer_name: str = "default"
    source_kind: str | None = None
    target_kind: str | None = None
    node_kind: str | None = None
    tags_name: str = "tags"
    tag_columns: Sequence[str] = ()
    number_rows: bool = False
    ignore: Sequence[str] = ()
    time_zone: str | None = None
    reading: Reading = field(default_factory=lambda: Reading(""))
    column_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    conventions: Conventions = field(default_factory=Conventions)
    skip_bad_rows: bool = False
    replace: bool = False
    as_stored: bool = False
    """Whether the edges come from a plexmine network, so that none is another's mirror image."""
    guess_columns: bool = True
    """Whether columns are found by their usual names too, and not only by the standard ones."""
