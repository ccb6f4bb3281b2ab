"""Mine attributed, multiplex and time-evolving networks in one DuckDB file.

Start with `load` or `open`, and pass the `Graph` to an analysis such as `comodo`. Names are imported on first use.
`plexmine --help` lists the analyses by topic. In a notebook, `%load_ext plexmine` adds the SQL cell magic `%%plexmine`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from plexmine import catalog, errors, settings
from plexmine.errors import PlexmineError as PlexmineError
from plexmine.version import VERSION

__version__ = VERSION

settings.prepare_libraries()

if TYPE_CHECKING:
    from plexmine.attributed import *  # noqa: F403
    from plexmine.communities import *  # noqa: F403
    from plexmine.core.exporting import export as export
    from plexmine.core.generated import Generated as Generated
    from plexmine.core.graph import Graph as Graph
    from plexmine.core.graph import open as open
    from plexmine.core.loading import load as load
    from plexmine.core.managing import drop as drop
    from plexmine.core.managing import merge_nodes as merge_nodes
    from plexmine.core.result import Result as Result
    from plexmine.demo import demo_network as demo_network
    from plexmine.evolution import *  # noqa: F403
    from plexmine.generators import *  # noqa: F403
    from plexmine.measures import *  # noqa: F403
    from plexmine.multiplex import *  # noqa: F403
    from plexmine.multiplex.supra import supra_adjacency as supra_adjacency
    from plexmine.patterns import *  # noqa: F403
    from plexmine.patterns.trails.loading import load_trails as load_trails
    from plexmine.plots.picture import Picture as Picture
    from plexmine.prediction import *  # noqa: F403
    from plexmine.proximity import *  # noqa: F403
    from plexmine.reports.report import Report as Report
    from plexmine.reports.report import report as report
    from plexmine.spark.opening import open_spark as open_spark
    from plexmine.tensors import *  # noqa: F403
    from plexmine.trust import *  # noqa: F403
else:
    _MODULES = {
        "Generated": "plexmine.core.generated",
        "Graph": "plexmine.core.graph",
        "Picture": "plexmine.plots.picture",
        "Report": "plexmine.reports.report",
        "Result": "plexmine.core.result",
        "demo_network": "plexmine.demo",
        "drop": "plexmine.core.managing",
        "export": "plexmine.core.exporting",
        "load": "plexmine.core.loading",
        "load_trails": "plexmine.patterns.trails.loading",
        "merge_nodes": "plexmine.core.managing",
        "open": "plexmine.core.graph",
        "open_spark": "plexmine.spark.opening",
        "report": "plexmine.reports.report",
        "supra_adjacency": "plexmine.multiplex.supra",
    } | {name: entry.module for name, entry in catalog.entries().items()}

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            guess = "" if name.startswith("_") else errors.did_you_mean(name, __dir__())
            message = f"module 'plexmine' has no attribute {name!r}.{guess}"
            # With `name` set, Python adds no second guess of its own.
            raise AttributeError(message, name=name)
        value = getattr(import_module(_MODULES[name]), name)
        if not isinstance(value, type):
            import_module("plexmine.core.signatures").readable_signature(value)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return ["PlexmineError", *_MODULES]


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext plexmine` calls, to add the `%%plexmine` cell magic."""
    import_module("plexmine.magic").register(shell)
