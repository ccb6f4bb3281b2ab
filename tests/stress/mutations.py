"""Seeded damage to text, of the kinds that break parsers."""

import random
import re

_PIECES = [
    *("", " ", "\n", "\r", "\t", ",", ";", ":", '"', "'", "\\", "#", "%", "*", "@", "?", "=", "<", ">", "&", "/", "--"),
    *("(", ")", "[", "]", "{", "}", "0", "-1", "1.5", "1e999", "nan", "inf", "9" * 12, "9" * 30, "é漢", "²", "\0"),
]


def mutations(text, count, seed=0):
    """Copies with one to three tokens or lines dropped, doubled, swapped or replaced, or with the end cut off."""
    draw = random.Random(seed)
    for _ in range(count):
        changed = text
        for _ in range(draw.randint(1, 3)):
            by_line = draw.random() < 0.25
            parts = changed.splitlines(keepends=True) if by_line else re.findall(r"\w+|\W", changed)
            changed = "".join(_damaged(parts or [""], draw))
        yield changed


def _damaged(parts, draw):
    here, there = draw.randrange(len(parts)), draw.randrange(len(parts))
    before, own, after = parts[:here], parts[here], parts[here + 1 :]
    piece = draw.choice(_PIECES)
    put = draw.choice([[], [own, own], [parts[there]], [piece], [piece], [own, piece], [own] * 2000])
    return before if draw.random() < 0.05 else [*before, *put, *after]
