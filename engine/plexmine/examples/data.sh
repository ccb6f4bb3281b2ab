# Write the example network under a name of your choice
plexmine demo firm.duckdb

# Load two CSV files, here made from the demo
plexmine sql demo.duckdb "FROM edges" --output ties.csv
plexmine sql demo.duckdb "SELECT node, department, age FROM nodes" --output people.csv
plexmine load firm.duckdb --edges ties.csv --nodes people.csv --directed-layers advice

# Two routes through a web shop, one a row
plexmine load-trails shop.duckdb --route path \
  --visits "SELECT unnest(['home;search;item;cart', 'home;item;home']) AS path"

# Which attributes there are, and how many values each lacks
plexmine info demo.duckdb --part attributes

# The layers side by side, coloured by an attribute
plexmine plot demo.duckdb --colour department --by-layer --output layers.svg

# One layer as a file for Gephi
plexmine export demo.duckdb --to advice.gexf --layers advice

# Who is central and which communities there are, as a page for a browser
plexmine report demo.duckdb --output report.html --sections communities,centrality

# See what dropping a layer and an attribute would remove
plexmine drop demo.duckdb --layers lunch --attributes age --dry-run

# See what would change if p002 were the same person as p001
plexmine merge demo.duckdb --nodes p002 --into p001 --dry-run

# Save a result, and read it again
plexmine pagerank demo.duckdb --save standing
plexmine runs demo.duckdb standing

# Join an analysis to the nodes' attributes
plexmine sql demo.duckdb "SELECT department, avg(pagerank) FROM pagerank() JOIN nodes USING (node) GROUP BY ALL"

# The commands of one topic, each with its example
plexmine help multiplex

# Print the script for bash
plexmine completion bash
