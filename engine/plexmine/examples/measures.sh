# Do people work within their own department?
plexmine assortativity demo.duckdb --layers work --attribute department

# Who brokers advice?
plexmine betweenness demo.duckdb --layers advice --normalised

# Closeness in a layer that falls into pieces
plexmine closeness demo.duckdb --layers chat --harmonic

# Whose lunch partners also lunch with each other?
plexmine clustering demo.duckdb --layers lunch

# The pieces of the chat layer
plexmine components demo.duckdb --layers chat

# Who is in the core of the work layer?
plexmine core-numbers demo.duckdb --layers work

# Each person's number of contacts since 2023, repeats included
plexmine degree demo.duckdb --since 2023 --weights count --strength

# Link films that three or more of the same users rated
plexmine load films.duckdb --directed --source-kind user --target-kind film --edges "
  SELECT i % 40 AS source, i % 23 AS target, 1 + i % 23 // 6 + i % 2 AS weight FROM range(400) AS t(i)"
plexmine project films.duckdb --onto film --method jaccard --min-shared 3

# Link each person to the three who are most alike
plexmine similarity-graph demo.duckdb --neighbours 3 --attributes department,office,age

# Who works with the well connected?
plexmine eigenvector demo.duckdb --layers work

# Hubs and authorities among citations
plexmine forest-fire papers.duckdb --nodes 500
plexmine hits papers.duckdb

# The effective diameter
plexmine hop-plot demo.duckdb --part summary

# Standing by walks of every length
plexmine katz demo.duckdb --layers advice

# The first look at a network
plexmine overview demo.duckdb

# Who matters from the viewpoint of p001?
plexmine pagerank demo.duckdb --restart p001

# Three structural roles
plexmine roles demo.duckdb --roles 3

# How p001 reaches two others
plexmine shortest-paths demo.duckdb --sources p001 --targets p100,p200

# The five people whose contacts are most like those of p001
plexmine node-similarity demo.duckdb --nodes p001 --k 5
