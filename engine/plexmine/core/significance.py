"""The levels below which a p-value is called significant."""

LEVEL = 0.05
"""In analyses and their pictures."""

STRICT_LEVEL = 0.005
"""For what nobody asked about: a report's findings, and the rules in a drawing's legend.

A report makes about ten tests, so 0.05 would find something in most noise.
"""
