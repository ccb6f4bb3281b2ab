"""Generated and public inputs, shared by the benchmarks and the tests."""
