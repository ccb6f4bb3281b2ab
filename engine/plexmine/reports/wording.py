"""Shares, chances and names in sentences."""

from plexmine.plots.labels import number, shortened

_LONGEST_NAME = 160


def percent(share: float) -> str:
    """Never rounded up to all."""
    return "over 99%" if 0.995 <= share < 1 - 1e-12 else number(share, percent=True)


def rough(value: float, digits: int = 2) -> str:
    return number(float(f"{value:.{digits}g}"))


def p_text(p_value: float) -> str:
    # Far tails rest on approximations, so their digits would claim too much.
    return "p < 0.001" if p_value < 0.001 else f"p = {rough(p_value)}"


def quoted(text: str) -> str:
    """Users' text, set apart from the sentence around it."""
    return f"“{shortened(text, _LONGEST_NAME)}”"
