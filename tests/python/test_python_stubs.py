"""The type stubs accept a right program, and catch mistakes."""

import re

from mypy import api

RIGHT = """
import datetime
import numpy as np
import shoal
from shoal import Expr, col

def share(x: Expr) -> Expr:
    return x / x.sum(where=x > 0)

sales = shoal.Table({"shop": ["a"], "amount": [1]})
grouped: shoal.Table = sales.filter(col("day") > datetime.date(2024, 1, 1), "amount > 0").group_by("shop")
lazy: shoal.LazyTable = grouped.lazy().mutate(share=share(col("amount")), rank=shoal.rank("amount"))
result = lazy.summarize(shoal.across(shoal.numeric, np.mean), spread=np.std(col("amount"))).collect()
result.inplace.join(sales, on=["shop", shoal.closest(col("t") >= col("t"))], how="left")
rows: int = result.top(3, "spread", ties=True).mutate(z=shoal.apply(np.sort, "spread")).nrow
for key, table in grouped.groups():
    print(key[0], table.columns, shoal.__version__)
"""
WRONG = """
sales.arrange("shop")
sales.head("three")
sales.sort("shop", descending=True)
sales.lazy().nrow
sales.inplace.head(1).head(1)
col("x").maen()
col("x").quantile()
shoal.mean("x")
shoal.avg(col("x"))
text: str = col("x") + 1
"""


def test_mypy_faults_exactly_the_wrong_lines(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(RIGHT + WRONG)
    settings = tmp_path / "mypy.ini"
    settings.write_text("[mypy]\nstrict = True\n[mypy-polars.*,pandas.*,pyarrow.*]\nfollow_imports = skip\n")
    report, _, _ = api.run(["--config-file", str(settings), "--cache-dir", str(tmp_path), str(program)])
    faulted = {int(line) for line in re.findall(r"program\.py:(\d+): error", report)}
    first = RIGHT.count("\n") + 2
    assert faulted == set(range(first, first + WRONG.count("\n") - 1)), report
