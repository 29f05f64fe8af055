"""The processes that hold an engine and its tables. `bench.worker` is the other end of their pipe."""
