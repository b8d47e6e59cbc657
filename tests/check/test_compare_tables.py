import pandas as pd
import pytest

import parity as pt

TABLE = pd.DataFrame({"model": ["a", "a", "b"], "h": [1, 2, 1], "forecast": [1.5, 2.5, None]})


def test_rows_are_matched_by_the_keys_that_tell_them_apart():
    report = pt.compare_tables(TABLE, TABLE.iloc[::-1, ::-1])
    assert report.verdict == "identical"
    assert report.notes == ["Rows are matched by model, h."]


def test_a_difference_is_named_by_its_keys():
    report = pt.compare_tables(TABLE, TABLE.assign(forecast=[1.5, 2.6, None]), sides=("py", "r"))
    assert "model a, h 2: py 2.5, r 2.6" in str(report)


def test_lone_rows_and_columns_differ():
    differences = pt.compare_tables(TABLE[:2], TABLE[1:].assign(extra=1.0)).differences
    assert differences[["where", "left", "right"]].to_numpy().tolist() == [
        ["model a, h 1", "present", "absent"],
        ["model b, h 1", "absent", "present"],
        ["extra", "absent", "present"],
    ]


def test_keys_match_across_types_and_from_the_index():
    dated = TABLE.set_axis(pd.period_range("2020-01", periods=3, freq="M", name="target"))
    as_read = TABLE.assign(target=["2020-01", "2020-02", "2020-03"]).astype({"h": float})
    pt.compare_tables(dated, as_read[::-1], ["target", "h"]).assert_ok()


def test_without_keys_rows_are_matched_by_position():
    report = pt.compare_tables(pd.DataFrame({"y": [1, 2]}), pd.DataFrame({"y": [2, 1]}))
    assert report.differences["where"].tolist() == ["row 1", "row 2"]
    assert not pt.compare_tables(TABLE, TABLE[::-1], keys=[])


def test_empty_tables_are_not_a_pass():
    assert pt.compare_tables(TABLE[:0], TABLE[:0]).verdict == "not checked"


@pytest.mark.parametrize(
    ("right", "keys", "message"),
    [
        (TABLE, "model", "left has two rows with model a"),
        (TABLE.drop(columns="h"), ["model", "h"], "right has no column 'h'"),
        (TABLE[["h", "h"]], None, 'Two columns of right are called "h"'),
        ([1, 2], None, "must be a DataFrame"),
    ],
)
def test_bad_input(right, keys, message):
    with pytest.raises(pt.InputError, match=message):
        pt.compare_tables(TABLE, right, keys)
