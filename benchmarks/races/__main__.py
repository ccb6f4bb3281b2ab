"""Run the races, and write their rows into docs/performance.md and the README.

python -m benchmarks.races [--only measures,loading] [--matching TEXT] [--dry-run]
"""

import sys
import traceback

from benchmarks.arguments import parser_of
from benchmarks.pages import ROOT, read_rows, rounded, row_text, write_rows
from benchmarks.races import TOPICS, races_of
from benchmarks.races.race import MissingInputError
from benchmarks.races.track import run_entrant

PAGE, README = ROOT / "docs/performance.md", ROOT / "README.md"
COLUMNS = ("Job", "Input", "Seconds", "MB", "Peer", "Its seconds", "Its MB", "Ratio", "Answers")
HEADLINE_COLUMNS = ("Job", "Input", "Seconds", "MB", "Peer", "Ratio")


def measured_row(topic: str, index: int) -> list[str]:
    race = races_of(topic)[index]
    ours = run_entrant(topic, index, None)
    peers = {name: run_entrant(topic, index, name) for name in race.peers}
    answers = {name: race.compare(ours.answer, each.answer) for name, each in peers.items() if not each.stopped}
    name, fastest = min(peers.items(), key=lambda item: item[1].seconds)
    over = "over " * fastest.stopped
    ratio = over + rounded(fastest.seconds / ours.seconds)
    return [
        *(race.job, race.input, rounded(ours.seconds), rounded(ours.megabytes)),
        *(name, over + rounded(fastest.seconds), over + rounded(fastest.megabytes)),
        *(f"**{ratio}**" if fastest.seconds < ours.seconds else ratio, answers.get(name, "")),
    ]


def headline(row: list[str]) -> list[str]:
    return [row[COLUMNS.index(column)] for column in HEADLINE_COLUMNS]


def _write(new: list[str]) -> None:
    rows = {(row[0], row[1]): row for row in [*read_rows(PAGE), new]}
    races = [race for topic in TOPICS for race in races_of(topic) if (race.job, race.input) in rows]
    write_rows(PAGE, COLUMNS, [rows[race.job, race.input] for race in races])
    write_rows(README, HEADLINE_COLUMNS, [headline(rows[race.job, race.input]) for race in races if race.headline])


def main() -> None:
    parser = parser_of(__doc__, TOPICS)
    parser.add_argument("--matching", default="", help="only the races whose 'job, input' has this text")
    parser.add_argument("--dry-run", action="store_true", help="print the rows, and change no page")
    chosen, left = parser.parse_args(), []
    for topic in chosen.only:
        for index, race in enumerate(races_of(topic)):
            if chosen.matching not in (title := f"{race.job}, {race.input}"):
                continue
            try:
                row = measured_row(topic, index)
            except Exception as error:
                if not isinstance(error, MissingInputError):
                    traceback.print_exc()
                left.append(f"{title}: {error}")
                continue
            print(row_text(row), flush=True)
            if not chosen.dry_run:
                _write(row)
    if left:
        sys.exit("\n".join(["These rows were not measured, and stay as they were:", *left]))


if __name__ == "__main__":
    main()
