# Three methods against the departments
plexmine compare-methods demo.duckdb --methods leiden,attributed_leiden,bagc --reference department

# Five dense groups of at least four who are alike
plexmine copam demo.duckdb --layers work --k 5 --min-size 4

# Three dense communities, each with its query
plexmine dcm demo.duckdb --k 3

# Five tight groups whose members are alike
plexmine gamer demo.duckdb --layers work --k 5

# Three sets of labels whose holders are densely linked
plexmine label-communities demo.duckdb --k 3

# Groups of four or more that are tight in two layers
plexmine mimag demo.duckdb --min-size 4 --min-layers 2

# Which kinds of people sit in tight groups of their own kind?
plexmine scpm demo.duckdb --k 5

# Cut the ties between people who differ in department and office
plexmine attribute-weights demo.duckdb --attributes department,office

# Communities from the ties and every attribute but age
plexmine attributed-leiden demo.duckdb --ignore age

# Five communities
plexmine codicil demo.duckdb --communities 5

# Make Louvain's communities purer in department and office
plexmine entropy-louvain demo.duckdb --attributes department,office

# Five clusters
plexmine sa-cluster demo.duckdb --communities 5

# Let links count for 70% and attributes for 30%
plexmine sac demo.duckdb --alpha 0.7

# What marks each of five groups?
plexmine bagc demo.duckdb --communities 5 --part features

# Six overlapping communities
plexmine cesna demo.duckdb --communities 6

# Groups, in whatever number describes the data best
plexmine pics demo.duckdb --attributes department,office,interests
