"""Charts in an HTML page that fetches nothing."""

import base64
import hashlib
import html
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import vl_convert

from plexmine.formats.drafts import draft_beside

# The menu keeps only "save as": its other entries would send the data to a web site, or open it as a page.
# The policy forbids eval, so expressions are interpreted (ast). The interpreter's datetime reads one number as a year,
# where Vega-Lite means milliseconds, which would collapse every time axis.
_DRAW = """
for (const holder of document.querySelectorAll(".picture")) {
  const actions = {export: true, source: false, compiled: false, editor: false};
  const expressionFunctions = {datetime: (...parts) => new Date(...parts)};
  vegaEmbed(holder, JSON.parse(holder.dataset.spec), {renderer: "svg", actions, ast: true, expressionFunctions});
}
"""


def holder(spec: Mapping[str, Any]) -> str:
    """The element in which `page` draws this Vega-Lite chart."""
    # In an attribute, users' text is data whatever it holds. Single quotes spare escaping JSON's double ones.
    text = html.escape(json.dumps(spec, separators=(",", ":"), ensure_ascii=False, allow_nan=False), quote=False)
    return f"""<div class="picture" data-spec='{text.replace("'", "&#39;")}'></div>"""


def page(title: str, body: str, css: str = "") -> str:
    """A whole page around `body`, which is HTML. Its policy lets no other script run, and nothing be fetched."""
    script = _libraries() + _DRAW
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data: blob:"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{html.escape(title)}</title>
<style>{css}</style>
</head>
<body>
{body}
<script>{script}</script>
</body>
</html>
"""


@cache
def _libraries() -> str:
    """Bundling them takes over a second, so the bundle is kept on disk as the kernels are, if it can be."""
    folder = os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).with_name("__pycache__")
    kept = Path(folder, f"vega-{version('vl-convert-python')}.js")
    with suppress(OSError):
        return kept.read_bytes().decode()
    bundle: str = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with draft_beside(kept) as draft:
            draft.write_bytes(bundle.encode())
            draft.replace(kept)
    return bundle
