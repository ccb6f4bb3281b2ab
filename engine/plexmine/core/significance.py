"""The level below which analyses and their pictures call a p-value significant."""

LEVEL = 0.05
