-- One row a community of a partition or cover, largest first: its size, its links and its qualities.
WITH placed AS (
    SELECT DISTINCT n.node_key, p.community
    FROM $partition AS p
    JOIN view_nodes AS n ON n.node = p.node
    WHERE p.community IS NOT NULL
),
communities AS (
    SELECT p.community, CAST(row_number() OVER (ORDER BY p.community) AS INTEGER) AS community_key
    FROM placed AS p
    GROUP BY p.community
),
overlaps_of AS (
    SELECT p.node_key, count(*) AS memberships FROM placed AS p GROUP BY p.node_key
),
-- Joins use one key for a membership. With two, the planner may pair all members of a community first.
members AS (
    SELECT p.node_key, c.community_key, c.community_key * 4294967296 + p.node_key AS member_key, o.memberships
    FROM placed AS p
    JOIN communities AS c ON c.community = p.community
    JOIN overlaps_of AS o ON o.node_key = p.node_key
),
weighed AS (
    SELECT e.source_key, e.target_key, e.weight FROM view_pairs AS e WHERE e.weight <> 0
),
-- Weights become whole multiples of a power of two, so that their sums are exact in any order.
scale AS (
    SELECT
        CASE
            WHEN min(e.weight) < 0 THEN error('community_quality is not defined for negative weights.')
            ELSE power(2, greatest(ceil(log2(greatest(coalesce(max(e.weight), 1), 1e-300))) - 61, -1022))
        END AS unit
    FROM weighed AS e
),
links AS (
    SELECT e.source_key, e.target_key, greatest(CAST(round(e.weight / s.unit) AS BIGINT), 1) AS units
    FROM weighed AS e, scale AS s
),
strengths AS (
    SELECT e.node_key, sum(e.units) AS units
    FROM (SELECT l.source_key AS node_key, l.units FROM links AS l UNION ALL SELECT l.target_key, l.units FROM links AS l) AS e
    GROUP BY e.node_key
),
whole AS (
    SELECT CAST(sum(s.units) AS DOUBLE) AS volume, (SELECT CAST(count(*) AS DOUBLE) FROM view_nodes) AS size
    FROM strengths AS s
),
inner_links AS (
    SELECT
        a.community_key,
        a.member_key AS source_member,
        b.member_key AS target_member,
        l.units,
        a.memberships * b.memberships AS shared_by
    FROM links AS l
    JOIN members AS a ON a.node_key = l.source_key
    JOIN members AS b ON b.member_key = a.member_key - a.node_key + l.target_key
),
inner_strengths AS (
    SELECT e.member_key, sum(e.units) AS units
    FROM (
        SELECT l.source_member AS member_key, l.units FROM inner_links AS l
        UNION ALL
        SELECT l.target_member, l.units FROM inner_links AS l
    ) AS e
    GROUP BY e.member_key
),
member_links AS (
    SELECT
        m.community_key,
        m.member_key,
        m.memberships,
        CAST(s.units AS DOUBLE) AS strength,
        coalesce(s.units, 0) - coalesce(i.units, 0) AS leaving
    FROM members AS m
    LEFT JOIN strengths AS s ON s.node_key = m.node_key
    LEFT JOIN inner_strengths AS i ON i.member_key = m.member_key
),
-- Links between two members without an outside neighbour do not count for R.
core_links AS (
    SELECT l.community_key, CAST(sum(l.units) AS DOUBLE) AS units
    FROM inner_links AS l
    JOIN member_links AS a ON a.member_key = l.source_member AND a.leaving = 0
    JOIN member_links AS b ON b.member_key = l.target_member AND b.leaving = 0
    GROUP BY l.community_key
),
link_totals AS (
    SELECT
        l.community_key,
        count(*) AS links,
        CAST(sum(l.units) AS DOUBLE) AS units,
        CAST(sum(l.units // l.shared_by) AS DOUBLE) AS shared_units
    FROM inner_links AS l
    GROUP BY l.community_key
),
member_totals AS (
    SELECT
        m.community_key,
        count(*) AS size,
        count(*) FILTER (WHERE m.leaving > 0) AS boundary,
        CAST(sum(m.leaving) AS DOUBLE) AS cut,
        count(m.strength) AS linked,
        list_sum(list_sort(list(CAST(m.leaving AS DOUBLE) / m.strength))) AS leaving_shares,
        coalesce(list_sum(list_sort(list(m.strength / m.memberships))), 0) AS shared_volume
    FROM member_links AS m
    GROUP BY m.community_key
),
totals AS (
    SELECT
        m.*,
        coalesce(l.links, 0) AS links,
        coalesce(l.units, 0) AS inside,
        coalesce(l.shared_units, 0) AS shared_inside,
        coalesce(l.units, 0) - coalesce(k.units, 0) AS boundary_inside,
        2 * coalesce(l.units, 0) + m.cut AS volume
    FROM member_totals AS m
    LEFT JOIN link_totals AS l ON l.community_key = m.community_key
    LEFT JOIN core_links AS k ON k.community_key = m.community_key
)
SELECT
    c.community,
    t.size,
    t.links AS edges,
    t.inside * s.unit AS inner_weight,
    t.cut * s.unit AS cut_weight,
    2 * t.links / nullif(t.size * (t.size - 1), 0) AS density,
    t.cut / nullif(t.volume, 0) AS conductance,
    2 * t.inside / w.volume - power(t.volume / w.volume, 2) AS local_modularity,
    2 * t.shared_inside / w.volume - power(t.shared_volume / w.volume, 2) AS modularity_share,
    1 - t.cut / w.volume * w.size * (w.size - 1) / nullif(t.size * (w.size - t.size), 0) AS segregation,
    1 - t.leaving_shares / nullif(t.linked, 0) AS inverse_odf,
    CASE WHEN t.cut > 0 THEN t.boundary_inside / (t.boundary_inside + t.cut) WHEN t.links > 0 THEN 1 END AS r,
    CASE WHEN t.cut > 0 THEN t.inside / t.cut WHEN t.links > 0 THEN CAST('inf' AS DOUBLE) END AS m,
    CASE
        WHEN t.cut > 0 THEN (2 * t.inside / t.size) / (t.cut / t.boundary)
        WHEN t.links > 0 THEN CAST('inf' AS DOUBLE)
    END AS l
FROM totals AS t
JOIN communities AS c ON c.community_key = t.community_key
CROSS JOIN whole AS w
CROSS JOIN scale AS s
ORDER BY t.size DESC, t.community_key
