"""Every worked case, under every setting. The reference has to pass them too."""

import re

import pyarrow as pa
import pytest

import reference
import shoal
from harness import SETTINGS, Query, difference, values_of
from worked import CASES


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_shoal(case):
    for setting in SETTINGS:
        if isinstance(case.expected, str):
            with pytest.raises(shoal.Error, match=f"(?i){re.escape(case.expected)}"):
                setting.query(case.table, case.pipeline, **case.others)
        else:
            result = pa.table(setting.query(case.table, case.pipeline, **case.others))
            assert difference(result.to_pydict(), case.expected) is None, setting


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_reference(case):
    result = Query(pa.table(case.table), case.pipeline, case.others).expected()
    if isinstance(case.expected, str):
        assert isinstance(result, reference.Failure)
    else:
        assert difference(values_of(result), case.expected) is None
