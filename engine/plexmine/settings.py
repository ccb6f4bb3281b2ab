"""The environment variables that limit what plexmine takes of the machine."""

import os
import re

from plexmine.errors import PlexmineError


def thread_count() -> int:
    """`PLEXMINE_THREADS`, or else the cores that this process may use."""
    chosen = os.environ.get("PLEXMINE_THREADS")
    if not chosen:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not chosen.isdecimal() or int(chosen) < 1:
        raise PlexmineError(f"PLEXMINE_THREADS is {chosen!r}. Set it to a whole number from 1 up, or unset it.")
    return int(chosen)


def memory_limit() -> str | None:
    """`PLEXMINE_MEMORY`, such as `4GB`: past it, SQL spills to the temporary folder."""
    return os.environ.get("PLEXMINE_MEMORY") or None


def hours_allowed() -> float:
    """`PLEXMINE_HOURS`, or else 1: work that is expected to take one core longer than this is refused."""
    chosen = os.environ.get("PLEXMINE_HOURS") or "1"
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", chosen):
        raise PlexmineError(f"PLEXMINE_HOURS is {chosen!r}. Set it to a number such as 12 or 0.5, or unset it.")
    return float(chosen)
