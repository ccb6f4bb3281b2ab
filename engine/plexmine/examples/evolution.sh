# The degrees of the work layer
plexmine degree-distribution demo.duckdb --layers work

# The exponent, from quarterly snapshots
plexmine densification demo.duckdb --every quarter --part summary

# The effective diameter, year by year
plexmine diameter-over-time demo.duckdb --every year

# Five people to tell first
plexmine best-spreaders demo.duckdb --k 5 --infection 0.05

# Ten people to vaccinate
plexmine immunize demo.duckdb --k 10

# A virus three times as strong as the threshold
plexmine simulate-sis demo.duckdb --relative-strength 3 --steps 100

# How strong must a virus be to last at lunch?
plexmine epidemic-threshold demo.duckdb --layers lunch

# The 20 largest entries
plexmine network-values demo.duckdb --k 20

# The 20 largest eigenvalues
plexmine scree demo.duckdb --k 20

# Test the degrees of a generated graph
plexmine preferential-attachment grown.duckdb --nodes 2000
plexmine power-law grown.duckdb

# Births, deaths, merges and splits, year by year
plexmine track-communities demo.duckdb --every year --part events
