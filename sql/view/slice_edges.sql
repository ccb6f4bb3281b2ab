-- One row an event and slice in which it is alive. In a directed slice, an undirected edge is an arc each way.
WITH events AS (
    SELECT e.source_key, e.target_key, e.* EXCLUDE (source_key, target_key)
    FROM ($edges) AS e
    WHERE list_contains($sources, e.layer_key)
    UNION ALL
    SELECT e.target_key, e.source_key, e.* EXCLUDE (source_key, target_key)
    FROM ($edges) AS e
    WHERE list_contains($mirrored, e.layer_key) AND e.source_key <> e.target_key
)
SELECT e.source_key, e.target_key, s.layer_key, e.* EXCLUDE (source_key, target_key, layer_key)
FROM events AS e
JOIN all_layers AS s ON e.time < s.until AND greatest(e.time, e.end_time - INTERVAL 1 MICROSECOND) >= s.since
