# A stand-in for the work layer that mixes departments as it does
plexmine agm demo.duckdb --layers work --attributes department

# A thousand nodes with heavy-tailed degrees
plexmine chung-lu skewed.duckdb --nodes 1000 --mean-degree 8 --exponent 2.5

# The work layer beside the advice layer
plexmine compare-laws demo.duckdb --layers work --other advice

# A random graph as a CSV file
plexmine erdos-renyi --nodes 1000 --mean-degree 6 --output random.csv

# A growing graph of 2,000 nodes
plexmine forest-fire fire.duckdb --nodes 2000 --forward 0.35

# A graph of 2^10 nodes
plexmine kronecker web.duckdb --initiator "0.9 0.6; 0.6 0.1" --power 10

# A 2 × 2 initiator for the work layer
plexmine kronfit demo.duckdb --layers work

# A thousand nodes with six attributes that favour their like
plexmine mag alike.duckdb --nodes 1000 --attribute-count 6 --affinity "0.8 0.2; 0.2 0.6"

# Three hidden attributes behind the work layer
plexmine magfit demo.duckdb --layers work --attribute-count 3

# Ten communities in three layers
plexmine planted bench.duckdb --nodes 1000 --communities 10 --mixing 0.3 --layer-count 3

# Each new node brings three links
plexmine preferential-attachment grown.duckdb --nodes 2000 --links 3

# A ring in which one link in ten is a shortcut
plexmine small-world ring.duckdb --nodes 1000 --degree 6 --rewiring 0.1

# Are there more triangles at work than the degrees explain?
plexmine rewiring-test demo.duckdb --layers work
