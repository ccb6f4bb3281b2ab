"""A chart that can be shown or saved."""

import base64
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

import altair as alt
import vl_convert

from plexmine.core.exporting import check_not_loaded
from plexmine.core.graph import Graph
from plexmine.errors import PlexmineError
from plexmine.formats.output_files import check_replaceable, replacing
from plexmine.plots.page import holder, page
from plexmine.plots.style import THEME

Chart: TypeAlias = alt.Chart | alt.LayerChart | alt.FacetChart | alt.ConcatChart | alt.HConcatChart | alt.VConcatChart

ENDINGS = (".html", ".svg", ".png")
_PNG_SCALE = 2


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """A notebook shows it, and `save` writes it. `chart` is the Altair chart, for changes of your own."""

    chart: Chart
    graph: Graph | None = None

    @classmethod
    def themed(cls, chart: Chart, graph: Graph | None = None) -> Self:
        with unchecked():
            return cls(chart.configure(**THEME), graph)

    def save(self, path: str | os.PathLike[str]) -> Self:
        """Write it as HTML with tooltips, as SVG or as PNG, by the file's ending. None of them needs a network."""
        path = Path(path)
        check_picture_file(path, self.graph)
        match path.suffix.lower():
            case ".html":
                content = self.to_html().encode()
            case ".svg":
                content = self.to_svg().encode()
            case _:
                content = self.to_png()
        with replacing(path) as file:
            file.write(content)
        return self

    def to_dict(self) -> dict[str, Any]:
        """The Vega-Lite specification, with its data."""
        with unchecked(), alt.data_transformers.enable("default", max_rows=None):
            return self.chart.to_dict(validate=False)

    def to_html(self) -> str:
        spec = self.to_dict()
        return page(_title(spec), holder(spec))

    def to_svg(self) -> str:
        return vl_convert.vegalite_to_svg(self.to_dict(), allowed_base_urls=[])

    def to_png(self) -> bytes:
        return vl_convert.vegalite_to_png(self.to_dict(), scale=_PNG_SCALE, allowed_base_urls=[])

    def __repr__(self) -> str:
        return f"<Picture {_title(self.to_dict())!r}: save() writes it as HTML, SVG or PNG>"

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        # An image shows in every notebook, viewer and export. Altair's own display would fetch its scripts.
        png = self.to_png()
        width = int.from_bytes(png[16:20]) // _PNG_SCALE
        return {"image/png": base64.b64encode(png).decode()}, {"image/png": {"width": width}}


def check_picture_file(path: Path, graph: Graph | None = None) -> None:
    """Refuse a path that a picture cannot go to. Call it before long work."""
    if path.suffix.lower() not in ENDINGS:
        raise PlexmineError(f"The ending of {path} names no format for a picture. Use {', '.join(ENDINGS)}.")
    check_replaceable(path)
    if graph is not None:
        check_not_loaded(graph, path)


def unchecked() -> Any:
    """A context in which Altair does not check each piece against its schema, which takes most of its time."""
    return alt.utils.schemapi.debug_mode(False)


def _title(spec: dict[str, Any]) -> str:
    title = spec.get("title") or spec.get("layer", [{}])[0].get("title") or "plexmine"
    text = title["text"] if isinstance(title, dict) else title
    return text if isinstance(text, str) else " ".join(text)
