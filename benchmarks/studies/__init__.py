"""How good the answers are. Each module prints the tables of one page in `docs/studies`."""
