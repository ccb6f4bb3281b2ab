# Ties between departments, year by year
plexmine tensor-cells demo.duckdb --modes source.department,target.department --every year

# Approximate the matrix of ties from 50 sampled columns
plexmine cmd demo.duckdb --columns 50

# Four concepts, each with its three main members in every mode
plexmine multiway-lsi demo.duckdb --modes source,target,layer --k 4 --top 3

# Four components over people and layers
plexmine parafac demo.duckdb --modes source,target,layer --rank 4 --nonnegative

# Follow the ties quarter by quarter, and forget slowly
plexmine dta demo.duckdb --every quarter --forgetting 0.9

# Follow the ties quarter by quarter, and forget slowly
plexmine sta demo.duckdb --every quarter --forgetting 0.9

# Decompose the latest four quarters, again and again
plexmine wta demo.duckdb --every quarter --span 4

# Did the ties between departments change in some month?
plexmine tensor-anomalies demo.duckdb --modes source.department,target.department --every month

# Five dimensions for people and two for layers
plexmine tucker demo.duckdb --modes source,target,layer --ranks 5,5,2
