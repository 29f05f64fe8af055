"""Shoal: a data frame engine for grouped data."""

from shoal._native import Error, set_threads, threads, version
from shoal._table import Table, read

__all__ = ["Error", "Table", "read", "set_threads", "threads"]
__version__ = version()

Error.__module__ = __name__
