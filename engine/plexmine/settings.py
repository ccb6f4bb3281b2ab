"""The environment variables that limit what plexmine takes of the machine."""

import os
import re
import sys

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


def memory_ulimit() -> int | None:
    """The bytes that `ulimit -v` or `-d` allows, which count memory that is only reserved."""
    if sys.platform == "win32":
        return None
    import resource

    limits = {resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)}
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min((each for each in limits if each != resource.RLIM_INFINITY and each < 2 * memory), default=None)


def prepare_libraries() -> None:
    """Call before Arrow is imported. Its own allocator reserves a gigabyte at once."""
    if memory_ulimit():
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
