-- One row an event, with its member of each mode. An undirected edge is an event each way, unless it joins two kinds.
WITH events AS (
    SELECT e.source_key, e.target_key, e.* EXCLUDE (source_key, target_key) FROM view_edges AS e
    UNION ALL
    SELECT e.target_key, e.source_key, e.* EXCLUDE (source_key, target_key)
    FROM view_edges AS e
    WHERE list_contains($mirrored, e.layer_key) AND e.source_key <> e.target_key AND $same_kind
)
SELECT $columns, CASE WHEN list_contains($weighted, e.layer_key) THEN e.weight ELSE 1 END AS value
FROM events AS e
$joins
