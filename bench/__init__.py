"""Races Shoal against Polars, DuckDB, data.table and collapse. Run it with `python -m bench`."""
