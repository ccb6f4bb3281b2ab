-- One row a calendar period, by its start in UTC: the nodes and links so far, or those alive in it.
-- Each node and link adds 1 where it appears and takes 1 away after it ends, and a running sum gives every snapshot.
WITH span AS (
    SELECT
        w.time_zone,
        greatest(s.first_time, w.opens) AS first_time,
        least(greatest(s.last_time, w.opens), w.closes - INTERVAL 1 MICROSECOND) AS last_time,
        CASE
            WHEN $every IN ('minute', 'hour', 'day', 'week') THEN 0
            WHEN $every = 'month' THEN 1
            WHEN $every = 'quarter' THEN 3
            WHEN $every = 'year' THEN 12
            ELSE error('Unknown value for every. Choose from: minute, hour, day, week, month, quarter, year.')
        END AS months,
        CASE $every WHEN 'minute' THEN 1 WHEN 'hour' THEN 60 WHEN 'day' THEN 1440 WHEN 'week' THEN 10080 ELSE 0 END
            AS minutes,
        CASE $every WHEN 'minute' THEN 60000000 WHEN 'hour' THEN 3600000000 ELSE 86400000000 END AS width
    FROM (
        SELECT min(e.time) AS first_time, max(CASE WHEN $cumulative THEN e.time ELSE e.last_time END) AS last_time
        FROM view_link_times AS e
    ) AS s
    CROSS JOIN view_window AS w
    WHERE s.first_time IS NOT NULL
),
clock AS (
    SELECT
        s.*,
        timezone(s.time_zone, timezone('UTC', s.first_time)) AS first_local,
        (epoch_us(s.last_time) - epoch_us(s.first_time)) // 60000000 // (s.minutes + s.months * 28 * 1440) AS steps
    FROM span AS s
),
counted AS (
    -- The steps to spare cover the two ends and any change of the clocks.
    SELECT
        c.*,
        unnest(range(0, CASE
            WHEN c.steps <= 100000 THEN c.steps + 3
            ELSE error('That makes over 100,000 periods. Choose a longer one, or a window with since and until.')
        END)) AS step
    FROM clock AS c
),
ticks AS (
    SELECT
        c.*,
        date_trunc($every, c.first_local) + to_months(CAST(c.step * c.months AS INTEGER))
            + to_minutes(c.step * c.minutes) AS tick
    FROM counted AS c
),
starts AS (
    -- Hours run on evenly when the clocks change, and days begin at local midnight: the first, if there are two.
    SELECT DISTINCT
        t.last_time,
        CASE
            WHEN $every IN ('minute', 'hour') THEN t.first_time + (t.tick - t.first_local)
            ELSE least(
                timezone('UTC', timezone(t.time_zone, t.tick)),
                timezone('UTC', timezone(t.time_zone, t.tick - INTERVAL 1 SECOND)) + INTERVAL 1 SECOND
            )
        END AS time
    FROM ticks AS t
),
periods AS MATERIALIZED (
    SELECT
        CAST(row_number() OVER (ORDER BY s.time) AS INTEGER) AS period,
        s.time,
        coalesce(lead(s.time) OVER (ORDER BY s.time), s.last_time + INTERVAL 1 MICROSECOND) AS next_time
    FROM starts AS s
    WHERE s.time <= s.last_time
),
cells AS MATERIALIZED (
    -- With the days (or hours) of UTC that each period touches, a hash join finds an event's period.
    SELECT p.*, unnest(range(epoch_us(p.time) // s.width, (epoch_us(p.next_time) - 1) // s.width + 1)) AS cell
    FROM periods AS p
    CROSS JOIN span AS s
),
events AS NOT MATERIALIZED (
    SELECT
        CASE WHEN $directed THEN e.source_key ELSE least(e.source_key, e.target_key) END AS source_key,
        CASE WHEN $directed THEN e.target_key ELSE greatest(e.source_key, e.target_key) END AS target_key,
        greatest(e.time, s.first_time) AS time,
        least(greatest(e.last_time, s.first_time), s.last_time) AS last_time,
        s.width
    FROM view_link_times AS e
    CROSS JOIN span AS s
),
links AS MATERIALIZED (
    SELECT e.source_key, e.target_key, min(a.period) AS first_period, max(b.period) AS last_period
    FROM events AS e
    JOIN cells AS a
        ON a.cell = epoch_us(e.time) // e.width
        AND e.time >= a.time AND e.time < a.next_time
    JOIN cells AS b
        ON b.cell = epoch_us(e.last_time) // e.width
        AND e.last_time >= b.time AND e.last_time < b.next_time
    GROUP BY e.source_key, e.target_key, CASE WHEN $cumulative THEN 0 ELSE a.period END
),
ends AS (
    SELECT e.source_key AS node_key, e.first_period, e.last_period FROM links AS e
    UNION ALL
    SELECT e.target_key, e.first_period, e.last_period FROM links AS e
),
members AS MATERIALIZED (
    SELECT e.node_key, min(e.first_period) AS first_period, max(e.last_period) AS last_period
    FROM ends AS e
    GROUP BY e.node_key, CASE WHEN $cumulative THEN 0 ELSE e.first_period END
),
spells AS NOT MATERIALIZED (
    -- A node stands here as a link to no node.
    SELECT e.source_key, e.target_key, e.first_period, e.last_period FROM links AS e
    UNION ALL
    SELECT n.node_key, NULL, n.first_period, n.last_period FROM members AS n
),
lasting AS (SELECT NOT $cumulative AND bool_or(e.last_period > e.first_period) AS overlap FROM links AS e),
new_spells AS (
    SELECT s.target_key, s.first_period, s.last_period
    FROM spells AS s
    WHERE NOT (SELECT l.overlap FROM lasting AS l)
    UNION ALL
    -- Edges with end times can overlap, and then only what reaches past the earlier ones counts.
    SELECT
        s.target_key,
        greatest(s.first_period, 1 + max(s.last_period) OVER (
            PARTITION BY s.source_key, s.target_key ORDER BY s.first_period
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        )),
        s.last_period
    FROM spells AS s
    WHERE (SELECT l.overlap FROM lasting AS l)
),
tallies AS MATERIALIZED (
    SELECT
        s.first_period,
        CASE WHEN NOT $cumulative THEN s.last_period + 1 END AS gone_period,
        count(*) - count(s.target_key) AS nodes,
        count(s.target_key) AS edges
    FROM new_spells AS s
    WHERE s.first_period <= s.last_period
    GROUP BY ALL
),
changes AS (
    SELECT t.first_period AS period, t.nodes, t.edges FROM tallies AS t
    UNION ALL
    SELECT t.gone_period, -t.nodes, -t.edges FROM tallies AS t
)
SELECT
    p.time,
    CAST(sum(sum(c.nodes)) OVER (ORDER BY p.time) AS BIGINT) AS nodes,
    CAST(sum(sum(c.edges)) OVER (ORDER BY p.time) AS BIGINT) AS edges
FROM periods AS p
LEFT JOIN changes AS c ON c.period = p.period
GROUP BY p.time
ORDER BY p.time
