"""The command line that the benchmarks share."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from benchmarks.measure import data_folder


def parser_of(description: str | None, parts: Iterable[str]) -> argparse.ArgumentParser:
    """A parser with `--only`, which gives a list of some of these parts, and by default of all."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    add_choices(parser, "--only", parts)
    return parser


def add_choices(parser: argparse.ArgumentParser, option: str, choices: Iterable[str]) -> None:
    """An option that takes some of these names with commas between them, and by default all."""
    known = list(choices)

    def chosen(text: str) -> list[str]:
        if unknown := [name for name in text.split(",") if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]} is none of {', '.join(known)}")
        return text.split(",")

    parser.add_argument(option, type=chosen, default=known, help=f"some of {','.join(known)}")


def data_and_seeds(description: str | None) -> tuple[Path, int]:
    """For a study that takes means over `--seeds` on the public data."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = parser.parse_args().seeds
    if not (data := data_folder()):
        parser.error("needs the public data sets in PLEXMINE_DATA")
    return data, seeds
