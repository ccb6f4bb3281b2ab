"""A database as all its views share it."""

from dataclasses import dataclass, field

from plexmine.core.cache import Cache
from plexmine.core.conditions import Condition
from plexmine.store.contents import Contents
from plexmine.store.database import Database


@dataclass(frozen=True)
class Snapshot:
    """A file at one revision, with what has been derived from it."""

    contents: Contents
    cache: Cache = field(default_factory=Cache)


class Network:
    """A database, shared by all views of it."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._latest: Snapshot | None = None

    def snapshot(self) -> Snapshot:
        latest, contents = self._latest, self.database.contents()
        if latest is None or latest.contents.revision != contents.revision:
            self._latest = latest = Snapshot(contents)
        return latest

    def admit(self, condition: Condition, relation: str, option: str) -> None:
        """Make ready for a user's condition on `nodes` or `edges`. DuckDB runs it as it stands."""
