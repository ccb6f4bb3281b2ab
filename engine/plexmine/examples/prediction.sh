# Guess the department of two people from their ties and other attributes
plexmine predict-labels demo.duckdb --attribute department --nodes p001,p002

# Which score finds later advice ties best?
plexmine evaluate-links demo.duckdb --layer advice --methods adamic_adar,katz,attributes

# Five likely new advice ties
plexmine predict-links demo.duckdb --layer advice --k 5

# Two rules against the plain mean
plexmine load films.duckdb --directed --source-kind user --target-kind film --edges "
  SELECT i % 40 AS source, i % 23 AS target, 1 + i % 23 // 6 + i % 2 AS weight FROM range(400) AS t(i)"
plexmine evaluate-ratings films.duckdb --methods neighbours,biases,mean

# How would user 1 rate film 7?
plexmine load films.duckdb --directed --source-kind user --target-kind film --edges "
  SELECT i % 40 AS source, i % 23 AS target, 1 + i % 23 // 6 + i % 2 AS weight FROM range(400) AS t(i)"
plexmine predict-ratings films.duckdb --pairs "SELECT 'user:1' AS source, 'film:7' AS target"

# Three films for user 1
plexmine load films.duckdb --directed --source-kind user --target-kind film --edges "
  SELECT i % 40 AS source, i % 23 AS target, 1 + i % 23 // 6 + i % 2 AS weight FROM range(400) AS t(i)"
plexmine recommend-items films.duckdb --users user:1 --k 3

# Who should be giving advice to whom, by two rules?
plexmine link-rules demo.duckdb --rules "2: work implies advice; 1: same office and lunch implies advice"

# What goes with jazz?
plexmine load songs.duckdb --directed --source-kind user --target-kind song --edges "
  SELECT i % 40 AS source, i % 23 AS target, ['jazz', 'folk', 'rock'][1 + i % 23 // 8] AS tag
  FROM range(400) AS t(i)"
plexmine folkrank songs.duckdb --tags jazz

# How often are two suggested tags right?
plexmine load songs.duckdb --directed --source-kind user --target-kind song --edges "
  SELECT i % 40 AS source, i % 23 AS target, ['jazz', 'folk', 'rock'][1 + i % 23 // 8] AS tag
  FROM range(400) AS t(i)"
plexmine evaluate-tags songs.duckdb --methods frequent,folkrank --k 2

# Tags that user 1 might give to song 7
plexmine load songs.duckdb --directed --source-kind user --target-kind song --edges "
  SELECT i % 40 AS source, i % 23 AS target, ['jazz', 'folk', 'rock'][1 + i % 23 // 8] AS tag
  FROM range(400) AS t(i)"
plexmine recommend-tags songs.duckdb --pairs "SELECT 'user:1' AS source, 'song:7' AS target"
