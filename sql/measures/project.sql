-- One row a pair of nodes of one kind that share neighbours of other kinds.
WITH kinds AS (
    -- An attribute would shadow a short alias.
    SELECT "node with kind".node_key, CAST(struct_extract("node with kind", $attribute) AS VARCHAR) AS kind
    FROM kinded_nodes AS "node with kind"
),
ends AS (
    SELECT e.source_key, e.target_key, s.kind AS source_kind, t.kind AS target_kind
    FROM view_edges AS e
    JOIN kinds AS s ON s.node_key = e.source_key
    JOIN kinds AS t ON t.node_key = e.target_key
    WHERE e.source_key <> e.target_key
),
known AS (
    SELECT DISTINCT k.kind FROM kinds AS k WHERE k.kind IS NOT NULL
),
usual AS (
    SELECT e.source_kind AS kind
    FROM ends AS e
    WHERE $onto IS NULL AND e.source_kind <> e.target_kind
    GROUP BY e.source_kind
    ORDER BY count(*) DESC, e.source_kind
    LIMIT 1
),
wanted AS (
    SELECT coalesce(CAST($onto AS VARCHAR), max(u.kind), 'source') AS side, CAST($through AS VARCHAR[]) AS others
    FROM usual AS u
),
mistyped AS (
    SELECT min(a.kind) AS kind
    FROM (
        SELECT w.side AS kind FROM wanted AS w WHERE w.side NOT IN ('source', 'target')
        UNION ALL
        SELECT unnest(w.others) FROM wanted AS w
    ) AS a
    ANTI JOIN known AS k ON k.kind = a.kind
),
choice AS MATERIALIZED (
    SELECT w.side, w.others, CASE
        WHEN m.kind IS NOT NULL THEN error(concat(
            'There is no kind ''', m.kind, ''' in ', $attribute, '. ',
            coalesce(
                (
                    SELECT 'Choose from: ' || array_to_string(list_sort(list(k.kind)), ', ') || '.'
                    FROM (SELECT a.kind FROM known AS a ORDER BY a.kind LIMIT 12) AS k
                ),
                'Load two-mode data with source_kind and target_kind.'
            )
        ))
        WHEN list_contains(w.others, w.side) THEN error(concat(
            'onto is ''', w.side, ''', so through must name other kinds: those that its nodes share.'
        ))
        WHEN w.side IN (SELECT k.kind FROM known AS k) THEN true
        WHEN EXISTS (
            SELECT 1
            FROM view_edges AS e
            JOIN view_layers AS l ON l.layer_key = e.layer_key
            WHERE NOT l.directed AND e.source_key <> e.target_key
                AND e.target_key IN (SELECT o.source_key FROM view_edges AS o WHERE o.source_key <> o.target_key)
        ) THEN error(
            'Some nodes stand at both ends of undirected edges, so there are no two sides. '
            || 'Load two-mode data with source_kind and target_kind, or name the attribute that holds the kinds.'
        )
        ELSE false
    END AS by_kind
    FROM wanted AS w, mistyped AS m
),
ties AS (
    SELECT e.source_key AS member, e.target_key AS middle
    FROM ends AS e, choice AS c
    WHERE CASE
            WHEN c.by_kind THEN e.source_kind = c.side AND e.target_kind IS DISTINCT FROM c.side
            ELSE c.side = 'source'
        END
        AND (c.others IS NULL OR list_contains(c.others, e.target_kind))
    UNION
    SELECT e.target_key, e.source_key
    FROM ends AS e, choice AS c
    WHERE CASE
            WHEN c.by_kind THEN e.target_kind = c.side AND e.source_kind IS DISTINCT FROM c.side
            ELSE c.side = 'target'
        END
        AND (c.others IS NULL OR list_contains(c.others, e.source_kind))
),
middles AS MATERIALIZED (
    SELECT t.middle, count(*) AS degree, list_sort(list(t.member)) AS members
    FROM ties AS t
    GROUP BY t.middle
    HAVING $max_degree IS NULL OR count(*) <= $max_degree
),
costs AS (
    -- How many pairs the neighbours of this degree or less make.
    SELECT m.degree, min(m.middle) AS middle,
        sum(count(*) * m.degree * (m.degree - 1) // 2) OVER (ORDER BY m.degree) AS pairs
    FROM middles AS m
    GROUP BY m.degree
),
guard AS MATERIALIZED (
    SELECT CASE WHEN max(c.pairs) > $max_pairs THEN error(format(
        'This projection would go through {:,} pairs, and max_pairs is {:,}: {:,} nodes share ''{}'' alone. '
        || 'Leave out the hubs with max_degree={}, or raise max_pairs.',
        CAST(max(c.pairs) AS BIGINT), $max_pairs, max(c.degree), arg_max(n.node, c.degree),
        greatest(min(c.degree) FILTER (WHERE c.pairs > $max_pairs) - 1, 1)
    )) ELSE true END AS passed
    FROM costs AS c
    JOIN view_nodes AS n ON n.node_key = c.middle
),
kept AS MATERIALIZED (
    SELECT m.middle, unnest(m.members) AS member FROM middles AS m, guard AS g WHERE g.passed
),
members AS (
    SELECT n.node_key, n.node, k.degree
    FROM (SELECT k.member, CAST(count(*) AS DOUBLE) AS degree FROM kept AS k GROUP BY k.member) AS k
    JOIN view_nodes AS n ON n.node_key = k.member
),
shared AS (
    SELECT a.member AS source_key, b.member AS target_key, count(*) AS shared
    FROM kept AS a
    JOIN kept AS b ON b.middle = a.middle AND a.member < b.member
    GROUP BY a.member, b.member
    HAVING count(*) >= $min_shared
)
SELECT
    s.node AS source,
    t.node AS target,
    p.shared / CASE $method
        WHEN 'jaccard' THEN s.degree + t.degree - p.shared
        WHEN 'cosine' THEN sqrt(s.degree * t.degree)
        ELSE 1
    END AS weight
FROM shared AS p
JOIN members AS s ON s.node_key = p.source_key
JOIN members AS t ON t.node_key = p.target_key
ORDER BY p.source_key, p.target_key
