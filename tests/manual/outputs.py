"""Whether the output that a page shows is the output that came."""

import re
from collections.abc import Iterable
from decimal import Decimal

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_PIECES = re.compile(rf"(\.\.\.|(?<![\w.:-]){_NUMBER}(?![\w:-])|\s+)")


def first_missing(shown: Iterable[str], printed: str, within: str = "0") -> str | None:
    """The shown lines must come in their order. Lines may be left out, and `...` stands for any part of one."""
    lines = iter(printed.splitlines())
    wanted = (line for line in shown if line.strip(" .─"))
    return next((line for line in wanted if not any(_agree(line, other, Decimal(within)) for other in lines)), None)


def _agree(shown, printed, within):
    pattern, numbers = "", []
    for piece in _PIECES.split(shown.strip()):
        if re.fullmatch(_NUMBER, piece):
            pattern += rf"(?<![\d.-])({_NUMBER})(?!\.?\d)"
            numbers.append(Decimal(piece))
        else:
            pattern += ".*" if piece == "..." else r"\s+" if piece.isspace() else re.escape(piece)
    found = re.fullmatch(pattern, printed.strip())
    return found is not None and all(
        abs(number - Decimal(text)) <= max(within, _leeway(number))
        for number, text in zip(numbers, found.groups(), strict=True)
    )


def _leeway(shown):
    """A figure may be rounded. Between machines its last digit may differ, if it is the third or a later one."""
    _, digits, exponent = shown.as_tuple()
    rounding = Decimal(1 if len(digits) > 2 else "0.5").scaleb(exponent) if exponent else 0
    return max(rounding, abs(shown) / 10_000)
