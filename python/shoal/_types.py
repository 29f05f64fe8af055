"""The types of arguments. Only type checkers import this."""

import datetime
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt

from shoal._expr import Expr
from shoal._table import LazyTable


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class ArrowScalar(Protocol):
    def as_py(self) -> Any: ...


Time: TypeAlias = datetime.date | datetime.time | datetime.timedelta
Scalar: TypeAlias = bool | int | float | str | bytes | Decimal | Time | np.generic | ArrowScalar | None
# NumPy's own types say that a traced call gives a scalar or an array.
Traced: TypeAlias = Expr | np.generic | npt.NDArray[Any]
Value: TypeAlias = Traced | Scalar | Sequence["Value"]
Column: TypeAlias = Traced | float
Name: TypeAlias = str | Traced | Sequence[str | Traced]
Condition: TypeAlias = Name | bool
Data: TypeAlias = ArrowStream | Mapping[str, Any] | Sequence[Mapping[str, Any]] | npt.NDArray[Any]
OtherTable: TypeAlias = Data | LazyTable
Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]
ColumnFunction: TypeAlias = str | Callable[[Any], Any]
Flag: TypeAlias = bool
Text: TypeAlias = str
Whole: TypeAlias = int | np.integer[Any]
