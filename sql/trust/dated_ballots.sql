-- One row a timed vote of `cast_votes`, with the first and the last of the `periods` in which it is alive.
-- Times are microseconds. With the cells of equal width that each period touches, a hash join finds a vote's period.
WITH bounds AS (
    SELECT
        p.period,
        epoch_us(p.since) AS opens,
        coalesce(lead(epoch_us(p.since)) OVER (ORDER BY p.period), epoch_us(p.since) + 1) AS closes
    FROM periods AS p
),
span AS MATERIALIZED (
    SELECT min(b.opens) AS earliest, max(b.opens) AS latest, (max(b.closes) - min(b.opens)) // count(*) AS width
    FROM bounds AS b
),
cells AS MATERIALIZED (
    SELECT b.*, unnest(range(b.opens // s.width, (b.closes - 1) // s.width + 1)) AS cell FROM bounds AS b, span AS s
),
clipped AS (
    SELECT
        v.source_key,
        v.target_key,
        v.weight,
        v.time,
        s.width,
        least(greatest(epoch_us(v.time), s.earliest), s.latest) AS begins,
        least(greatest(epoch_us(v.time), epoch_us(v.end_time) - 1), s.latest) AS ends
    FROM cast_votes AS v, span AS s
    WHERE v.time IS NOT NULL
)
SELECT v.source_key, v.target_key, v.weight, v.time, p.period, q.period AS last_period
FROM clipped AS v
JOIN cells AS p ON p.cell = v.begins // v.width AND v.begins >= p.opens AND v.begins < p.closes
JOIN cells AS q ON q.cell = v.ends // v.width AND v.ends >= q.opens AND v.ends < q.closes
