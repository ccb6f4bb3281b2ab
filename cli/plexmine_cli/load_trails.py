"""plexmine load-trails"""

from typing import Any

from plexmine.core.options import options_of, prose_of
from plexmine.patterns.trails.loading import load_trails
from plexmine.quoting import printable
from plexmine_cli.parameters import DatabaseFile, given_values, with_options

_OPTIONS = options_of(load_trails)


def _load_trails(database_file: DatabaseFile, **values: Any) -> None:
    options = given_values(_OPTIONS, values)
    report = load_trails(database_file, visits=options.pop("visits", None), **options).load_report
    for line in report.lines() if report else ():
        print(printable(line))


command = with_options(_load_trails, _OPTIONS.values(), prose_of(load_trails))
