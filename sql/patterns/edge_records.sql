-- One row an edge of the simple undirected graph, with the selectors that are true of both its ends.
WITH in_order AS (
    SELECT n.node_key, n.node, list_sort(list_distinct(n.selectors)) AS selectors FROM node_selectors AS n
)
SELECT
    s.node AS source,
    t.node AS target,
    -- Several times as fast as list_intersect, and it keeps the order.
    list_filter(s.selectors, lambda selector: list_contains(t.selectors, selector)) AS selectors
FROM view_pairs AS e
JOIN in_order AS s ON s.node_key = e.source_key
JOIN in_order AS t ON t.node_key = e.target_key
ORDER BY e.source_key, e.target_key
