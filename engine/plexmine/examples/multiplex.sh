# Flatten the layers, with work counting twice
plexmine aggregate-layers demo.duckdb --method mean --layer-weights work=2

# Groups of five or more that hold together in at least two layers
plexmine abacus demo.duckdb --min-size 5 --min-layers 2

# A walker who changes layers at three steps in ten
plexmine multiplex-infomap demo.duckdb --relax-rate 0.3

# Communities across two layers
plexmine lart demo.duckdb --layers work,advice

# Communities over the years, with each year tied to the next
plexmine multiplex-leiden demo.duckdb --slices year --coupling ordinal

# Begin with work, and go on to advice
plexmine multi-objective demo.duckdb --order work,advice

# Communities around the leaders of all four layers
plexmine mux-licod demo.duckdb

# Walktrap on the flattened layers
plexmine aggregate-communities demo.duckdb --community-method walktrap

# What Louvain finds in most layers
plexmine layer-consensus demo.duckdb --community-method louvain

# In which layers does each department hold together?
plexmine multiplex-quality demo.duckdb --partition department

# The consensus of the best of 20 runs of Louvain
plexmine select-ensemble demo.duckdb --community-method louvain --runs 20

# The hyperedges of two layers
plexmine hypergraph demo.duckdb --layers work,advice

# Which kind of tie leads to which within 90 days?
plexmine layer-influence demo.duckdb --within 90

# Which layers resemble each other?
plexmine layer-similarity demo.duckdb

# Compare the layers, also in clustering and distances
plexmine layer-summary demo.duckdb --structure

# Brokers, when changing layers costs half a step
plexmine multiplex-betweenness demo.duckdb --switch-cost 0.5

# Closeness, when changing layers costs half a step
plexmine multiplex-closeness demo.duckdb --switch-cost 0.5 --harmonic

# Triangles within and across work and advice
plexmine multiplex-clustering demo.duckdb --layers work,advice

# Who is active in every layer, and who in one?
plexmine multiplex-degree demo.duckdb

# Standing, with loosely coupled layers
plexmine multiplex-eigenvector demo.duckdb --omega 0.5

# Whom does p001 meet in any layer?
plexmine multiplex-neighbours demo.duckdb --nodes p001

# Standing over the years, with each year tied to the next
plexmine multiplex-pagerank demo.duckdb --slices year --coupling ordinal

# The ways from p001 to p100, as trade-offs between the layers
plexmine multiplex-paths demo.duckdb --sources p001 --targets p100

# Three roles, shared by all layers
plexmine multiplex-roles demo.duckdb --roles 3

# The five people most like p001, layer by layer
plexmine multiplex-similarity demo.duckdb --nodes p001 --k 5

# Which layers could be merged?
plexmine reduce-layers demo.duckdb
