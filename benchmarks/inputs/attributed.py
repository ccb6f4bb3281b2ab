"""Loading the public attributed networks."""

from pathlib import Path

import plexmine as pm
from plexmine.quoting import literal


def load_lastfm(path: str | Path, data: Path) -> pm.Graph:
    folder = data / "lastfm-hetrec2011"
    tags = f"""SELECT userID AS node, tagValue AS tag
        FROM read_csv({literal(folder / "user_taggedartists.dat.gz")})
        JOIN read_csv({literal(folder / "tags.dat")}, encoding = 'latin-1', quote = '') USING (tagID)"""
    return pm.load(path, edges=folder / "user_friends.dat", tags=tags)


def load_facebook_pages(path: str | Path, data: Path) -> pm.Graph:
    folder = data / "facebook-pages"
    edges, nodes, tags = (folder / f"facebook{end}.gz" for end in ("_edges.csv", "_target.csv", ".json"))
    return pm.load(path, edges=edges, nodes=nodes, tags=tags)


def load_twitch(path: str | Path, data: Path) -> pm.Graph:
    folder = data / "twitch-engb"
    edges, nodes, tags = (folder / f"ENGB{end}" for end in ("_edges.csv", "_target.csv", ".json"))
    return pm.load(path, edges=edges, nodes=nodes, tags=tags, node_id="new_id")
