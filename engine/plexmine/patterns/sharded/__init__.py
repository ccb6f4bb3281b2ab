"""The searches on rows that lie in shards, which is how they run on Spark."""
