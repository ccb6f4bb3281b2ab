"""The one exception that a user's mistake raises."""

from collections.abc import Iterable

_LISTED_NAMES = 12


class PlexmineError(Exception):
    """A mistake that the user can mend. The message gives the cause and the mend in a line or two."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows: the user's own lines and the message, without the calls inside plexmine."""
        from traceback import extract_tb, walk_tb

        packages = [frame.f_globals.get("__name__", "").split(".")[0] for frame, _ in walk_tb(self.__traceback__)]
        frames = extract_tb(self.__traceback__)
        own = [each for each, package in zip(frames, packages, strict=True) if package not in ("plexmine", "IPython")]
        return [*(f"line {each.lineno}: {each.line}" for each in own if each.line), f"PlexmineError: {self}"]


def unknown(
    kind: str, name: object, known: Iterable[str], place: str = "", *, instead: str = "", prefix: str = ""
) -> PlexmineError:
    """The error for a name that does not exist, with the nearest one that does, and the choices or a hint `instead`.

    A `prefix` that all the names share, such as --, is shown but does not make them look alike.
    """
    names = list(known)
    cause = f"There is no {kind} {prefix + str(name)!r}{f' in {place}' if place else ''}."
    if not names and not instead:
        return PlexmineError(f"{cause} There are none at all.")
    choices = instead or f"Choose from: {listing(names)}."
    return PlexmineError(f"{cause}{did_you_mean(name, names, prefix)} {choices}")


def did_you_mean(name: object, known: Iterable[str], prefix: str = "") -> str:
    """A question that offers the nearest name, after a space; or nothing if none is near."""
    from difflib import get_close_matches

    by_lower_case = {each.lower(): each for each in known}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1)
    return f" Did you mean {prefix + by_lower_case[nearest[0]]!r}?" if nearest else ""


def listing(names: Iterable[object]) -> str:
    """Names for a message, cut short when there are many."""
    shown = [str(name) for name in names]
    more = len(shown) - _LISTED_NAMES
    return ", ".join(shown[:_LISTED_NAMES]) + (f" and {more:,} more" if more > 0 else "")
