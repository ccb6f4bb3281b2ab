"""Networks on Apache Spark. pyspark is an extra, so only `sessions` and `opening` may be imported without it."""
