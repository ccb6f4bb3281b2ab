"""The colours that drawings need beyond those of all pictures."""

import numpy as np

from plexmine.plots.style import INK

PALE = "#DADADA"
"""For nodes in no group, or without a value."""
LINK = "#8A8A8A"
PANEL = "#F8F8F8"

# Viridis from light to dark, short of its yellow, which is faint on white.
_RAMP = ("#D8E219", "#6ECE58", "#22A884", "#2A788E", "#414487", "#440154")


def ramp(share: float) -> str:
    stops = np.array([_channels(colour) for colour in _RAMP])
    return "#" + "".join(f"{round(np.interp(share, np.linspace(0, 1, len(_RAMP)), each)):02X}" for each in stops.T)


def ink_on(colour: str) -> str:
    """The colour of text that is written on this one."""
    red, green, blue = _channels(colour)
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 140 else "white"


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))
