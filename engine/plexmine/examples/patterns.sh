# Five kinds of people who work closely together
plexmine comodo demo.duckdb --layers work --k 5 --max-overlap 0.3

# What the two ends of each tie have in common
plexmine edge-records demo.duckdb --attributes department,office

# Describe the communities that leiden finds
plexmine explain-communities demo.duckdb --partition leiden

# Among whom do age and the number of ties go together unusually?
plexmine exceptional-models demo.duckdb --model correlation --targets age,degree --min-size 30 --k 5

# Do young researchers have more ties than others?
plexmine subgroup-counts demo.duckdb --target degree --condition "department = 'Research' AND age < 40"

# Which kinds of people are central in the advice network?
plexmine subgroups demo.duckdb --layers advice --target pagerank --k 5

# Does the department or the office explain better who works with whom?
plexmine compare-hypotheses demo.duckdb --data work --concentrations 1 \
  --hypotheses "department=source.department = target.department" \
  --hypotheses "office=source.office = target.office"

# On which days do visitors move differently?
plexmine load-trails shop.duckdb --route path --visits "
  SELECT if(i % 3, 'home;search;item', 'home;item;cart') AS path, if(i % 3, 'weekday', 'weekend') AS day
  FROM range(90) AS t(i)"
plexmine exceptional-trails shop.duckdb --attributes day

# Which layers link the same pairs as work?
plexmine qap demo.duckdb --layer work --binary

# Where visitors go from each page
plexmine load-trails shop.duckdb --route path \
  --visits "SELECT unnest(['home;search;item;cart', 'home;item;home']) AS path"
plexmine transition-matrix shop.duckdb
