"""How many descriptions COMODO scores with its optimistic estimates, and how many without.

python -m benchmarks.studies.pruning [--only real,generated]
"""

from typing import Any

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.attributed import load_facebook_pages, load_lastfm, load_twitch
from benchmarks.measure import print_header, print_row
from benchmarks.races.patterns import TEXTBOOK_COMMUNITIES, tagged_database
from benchmarks.races.race import MissingInputError, public_data
from plexmine.patterns.community_qualities import QUALITIES

_REAL = {"Last.fm": load_lastfm, "facebook-pages": load_facebook_pages, "twitch-engb": load_twitch}


def count_steps(name: str, graph: pm.Graph, **options: Any) -> None:
    for quality in QUALITIES:
        pruned, whole = (pm.comodo(graph, quality=quality, pruning=each, **options) for each in (True, False))
        assert pruned.table.equals(whole.table)
        steps = (f"{each.summary['steps']:,}" for each in (pruned, whole))
        print_row([name, quality, f"{pruned.table['quality'][0]:.4f}", *steps])


def on_real_networks() -> None:
    for name, load in _REAL.items():
        count_steps(name, load(":memory:", public_data()), min_size=10)


def on_generated_network() -> None:
    count_steps("A10M", pm.open(tagged_database()), **TEXTBOOK_COMMUNITIES)


if __name__ == "__main__":
    parts = {"real": on_real_networks, "generated": on_generated_network}
    chosen = parser_of(__doc__, parts).parse_args().only
    print_header("Network", "Quality", "Best", "Steps", "Without pruning")
    for part in chosen:
        try:
            parts[part]()
        except MissingInputError as error:
            print(f"The part {part} {error}.")
