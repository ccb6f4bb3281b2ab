"""How every picture looks."""

from typing import Any

# Okabe and Ito's colours, then three of Tol's. They stay apart for readers with any common colour blindness.
BLUE, ORANGE, GREEN, VERMILION, PINK, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PINK, SKY, "#332288", "#F0E442", "#882255", "#999933")
GREY = "#B4B4B4"
"""For what is other, missing or not significant."""
INK, FAINT_INK = "#222222", "#666666"

WIDTH, HEIGHT = 560, 340
# The renderer of SVG and PNG brings Liberation Sans, whose letters are as wide as Arial's.
FONT = "Arial, Helvetica, Liberation Sans, sans-serif"

_LABELS = {"labelFontSize": 12, "titleFontSize": 13, "labelColor": INK, "titleColor": INK, "titleFontWeight": "normal"}

THEME: dict[str, Any] = {
    "font": FONT,
    "background": "white",
    "padding": 12,
    "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": HEIGHT},
    "title": {
        "anchor": "start",
        "fontSize": 16,
        "color": INK,
        "subtitleFontSize": 12,
        "subtitleColor": FAINT_INK,
        "subtitlePadding": 5,
        "offset": 12,
    },
    "axis": _LABELS | {"gridColor": "#ECECEC", "domainColor": "#999999", "tickColor": "#999999", "titlePadding": 8},
    "legend": _LABELS | {"labelLimit": 320, "titleLimit": 320},
    "header": _LABELS,
    "mark": {"color": BLUE},
    "text": {"color": INK, "fontSize": 12},
    "range": {
        "category": list(COLOURS),
        "heatmap": {"scheme": "blues"},
        "ramp": {"scheme": "viridis"},
        "diverging": {"scheme": "blueorange"},
    },
}
