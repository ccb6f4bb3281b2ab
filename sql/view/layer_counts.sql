-- One row a layer of the view, shaped like the file's `layers`, with the counts of what the view keeps.
WITH totals AS (
    SELECT
        e.layer_key,
        count(*) AS edges,
        count(*) FILTER (WHERE e.source_key = e.target_key) AS loops,
        min(e.time) AS first_time,
        greatest(max(e.time), max(e.end_time) - INTERVAL 1 MICROSECOND) AS last_time
    FROM view_edges AS e
    GROUP BY e.layer_key
),
ends AS (
    SELECT e.layer_key, e.source_key AS node_key FROM view_edges AS e
    UNION
    SELECT e.layer_key, e.target_key FROM view_edges AS e
),
members AS (SELECT e.layer_key, count(*) AS nodes FROM ends AS e GROUP BY e.layer_key),
linked AS (SELECT e.layer_key, count(*) AS links FROM view_layer_links AS e GROUP BY e.layer_key)
SELECT
    l.layer,
    l.directed,
    l.weighted,
    l.timed,
    coalesce(m.nodes, 0) AS nodes,
    coalesce(t.edges, 0) AS edges,
    coalesce(t.loops, 0) AS loops,
    coalesce(t.edges - t.loops, 0) - coalesce(k.links, 0) AS repeats,
    t.first_time,
    t.last_time
FROM all_layers AS l
JOIN view_layers AS v ON v.layer_key = l.layer_key
LEFT JOIN totals AS t ON t.layer_key = l.layer_key
LEFT JOIN members AS m ON m.layer_key = l.layer_key
LEFT JOIN linked AS k ON k.layer_key = l.layer_key
ORDER BY l.layer_key
