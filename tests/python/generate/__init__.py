"""Random tables, layouts and pipelines. Everything draws from a `random.Random`, so a seed repeats it."""
