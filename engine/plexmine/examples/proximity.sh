# Five people who connect these three
plexmine center-piece demo.duckdb --queries p001,p100,p200 --budget 5

# Whose place in the work layer is like each person's in the advice layer?
plexmine graph-similarity demo.duckdb --layers advice --other work --k 3

# Match the people of one office between two layers
plexmine projected-correlation demo.duckdb --node-filter "office = 'Toronto'" --layers advice --other work --rank 3

# The ten people nearest to p001
plexmine random-walk-with-restart demo.duckdb --queries p001 --k 10

# Which papers both cite and are cited?
plexmine forest-fire papers.duckdb --nodes 500
plexmine central-score papers.duckdb

# A dictionary of four words
plexmine load words.duckdb --directed --edges "
  SELECT source, unnest(string_split(definition, ' ')) AS target
  FROM (VALUES ('big', 'large great'), ('large', 'big great'), ('huge', 'big large'), ('great', 'big'))
  AS t(source, definition)"
plexmine synonyms words.duckdb --word big
