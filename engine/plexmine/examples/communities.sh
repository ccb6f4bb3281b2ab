# Four blocks in the work layer
plexmine block-model demo.duckdb --layers work --communities 4

# Groups of five or more in which nearly all are linked
plexmine cliques demo.duckdb --min-size 5 --gamma 0.8

# Let each person be in up to three communities
plexmine copra demo.duckdb --max-memberships 3

# Small overlapping circles at lunch
plexmine moses demo.duckdb --layers lunch

# Communities of chained cliques of four
plexmine clique-percolation demo.duckdb --k 4

# One ranking from three centralities
plexmine aggregate-ranks demo.duckdb --rankings degree,pagerank,betweenness

# What ten runs of Louvain agree on
plexmine consensus demo.duckdb --community-method louvain --runs 10

# Are leiden's communities alike in their attributes?
plexmine attribute-quality demo.duckdb --partition leiden

# Do the communities at work follow the departments?
plexmine compare-partitions demo.duckdb --layers work --partition leiden --reference department

# How well does each department keep to itself?
plexmine community-quality demo.duckdb --partition department

# Breed a population of 50 partitions of the lunch layer
plexmine genetic demo.duckdb --layers lunch --population 50

# Split the lunch network of one office
plexmine girvan-newman demo.duckdb --layers lunch --node-filter "office = 'Toronto'"

# The best of five starts
plexmine infomap demo.duckdb --starts 5

# Communities of the work layer
plexmine label-propagation demo.duckdb --layers work

# Communities of the work layer
plexmine labelrank demo.duckdb --layers work

# Find communities, and keep them in the file as results.circles
plexmine leiden demo.duckdb --save circles

# Smaller communities than by default
plexmine louvain demo.duckdb --resolution 2

# Overlapping communities of at most 60 people
plexmine lfm demo.duckdb --max-size 60

# Communities around the leaders by PageRank
plexmine licod demo.duckdb --centrality pagerank

# The community around p017
plexmine local-community demo.duckdb --nodes p017 --max-size 30

# Let the grown communities overlap
plexmine seed-centric demo.duckdb --overlapping --max-size 40

# Five communities
plexmine spectral demo.duckdb --communities 5

# Communities by walks of three steps
plexmine walktrap demo.duckdb --steps 3
