# Rate the films, trusting odd raters less
plexmine load films.duckdb --directed --source-kind user --target-kind film --edges "
  SELECT i % 40 AS source, i % 23 AS target, 1 + i % 23 // 6 + i % 2 AS weight FROM range(400) AS t(i)"
plexmine reputation films.duckdb

# Look for rings among the ties since 2023
plexmine netprobe demo.duckdb --since 2023
