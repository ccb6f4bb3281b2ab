-- One row an ordered pair of layers that share a node: their overlap, and how their degrees go together.
-- Sums are whole numbers, so they do not depend on the order of the rows.
WITH ends AS (
    SELECT e.layer_key, e.source_key AS node_key, e.directed AND $mode = 'in' AS ignored FROM view_layer_links AS e
    UNION ALL
    SELECT e.layer_key, e.target_key, e.directed AND $mode = 'out' FROM view_layer_links AS e
),
degrees AS MATERIALIZED (
    SELECT e.layer_key, e.node_key, count(*) FILTER (WHERE NOT e.ignored) AS degree
    FROM ends AS e
    GROUP BY e.layer_key, e.node_key
),
sizes AS MATERIALIZED (
    SELECT l.layer_key, l.layer, n.nodes, e.links
    FROM view_layers AS l
    JOIN (SELECT d.layer_key, count(*) AS nodes FROM degrees AS d GROUP BY d.layer_key) AS n
        ON n.layer_key = l.layer_key
    JOIN (SELECT e.layer_key, count(*) AS links FROM view_layer_arcs AS e GROUP BY e.layer_key) AS e
        ON e.layer_key = l.layer_key
),
joint AS (
    SELECT a.layer_key AS one, b.layer_key AS two, a.degree AS x, b.degree AS y, count(*) AS nodes
    FROM degrees AS a
    JOIN degrees AS b ON b.node_key = a.node_key AND a.layer_key < b.layer_key
    GROUP BY a.layer_key, b.layer_key, a.degree, b.degree
),
-- Twice the mean rank of equal degrees, less 1.
ranked AS (
    SELECT
        j.*,
        2 * sum(j.nodes) OVER (PARTITION BY j.one, j.two ORDER BY j.x)
            - sum(j.nodes) OVER (PARTITION BY j.one, j.two, j.x) AS x_rank,
        2 * sum(j.nodes) OVER (PARTITION BY j.one, j.two ORDER BY j.y)
            - sum(j.nodes) OVER (PARTITION BY j.one, j.two, j.y) AS y_rank
    FROM joint AS j
),
moments AS (
    SELECT
        r.one,
        r.two,
        sum(r.nodes) AS n,
        sum(r.nodes * r.x) AS x,
        sum(r.nodes * r.y) AS y,
        sum(r.nodes * r.x * r.x) AS xx,
        sum(r.nodes * r.y * r.y) AS yy,
        sum(r.nodes * r.x * r.y) AS xy,
        sum(r.nodes * r.x_rank * r.x_rank) AS rank_xx,
        sum(r.nodes * r.y_rank * r.y_rank) AS rank_yy,
        sum(r.nodes * r.x_rank * r.y_rank) AS rank_xy
    FROM ranked AS r
    GROUP BY r.one, r.two
),
shared AS (
    SELECT a.layer_key AS one, b.layer_key AS two, count(*) AS links
    FROM view_layer_arcs AS a
    JOIN view_layer_arcs AS b
        ON b.source_key = a.source_key AND b.target_key = a.target_key AND a.layer_key < b.layer_key
    GROUP BY a.layer_key, b.layer_key
),
compared AS (
    SELECT
        CASE WHEN d.turned THEN m.two ELSE m.one END AS one,
        CASE WHEN d.turned THEN m.one ELSE m.two END AS two,
        CAST(m.n AS BIGINT) AS nodes,
        coalesce(s.links, 0) AS links,
        (m.n * m.xy - m.x * m.y)
            / nullif(sqrt(CAST(m.n * m.xx - m.x * m.x AS DOUBLE) * (m.n * m.yy - m.y * m.y)), 0) AS pearson,
        -- The mean of those ranks is n.
        (m.rank_xy - m.n * m.n * m.n)
            / nullif(sqrt(CAST(m.rank_xx - m.n * m.n * m.n AS DOUBLE) * (m.rank_yy - m.n * m.n * m.n)), 0) AS spearman
    FROM moments AS m
    LEFT JOIN shared AS s ON s.one = m.one AND s.two = m.two
    CROSS JOIN (VALUES (false), (true)) AS d (turned)
)
SELECT
    a.layer,
    b.layer AS other_layer,
    c.links AS shared_links,
    c.links / (a.links + b.links - c.links) AS link_jaccard,
    c.links / a.links AS link_coverage,
    c.nodes AS shared_nodes,
    c.nodes / (a.nodes + b.nodes - c.nodes) AS node_jaccard,
    c.nodes / a.nodes AS node_coverage,
    c.pearson AS degree_correlation,
    c.spearman AS rank_correlation
FROM compared AS c
JOIN sizes AS a ON a.layer_key = c.one
JOIN sizes AS b ON b.layer_key = c.two
ORDER BY c.one, c.two
