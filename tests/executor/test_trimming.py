import json

from hypothesis import given
from hypothesis import strategies as st

from alfred_shared.schema.trimming import trim

VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=300),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.text(), inner, max_size=8),
)


def size(value):
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


@given(VALUES, st.integers(4, 600))
def test_the_result_fits_and_is_changed_only_if_it_must_be(value, limit):
    cut, trimmed = trim(value, limit)
    assert size(cut) <= limit
    assert trimmed == (size(value) > limit) == (cut != value)


def test_the_records_that_remain_are_whole_and_the_rest_is_counted():
    rows = [{"id": number, "name": "n" * 40} for number in range(1000)]
    cut, _ = trim({"rows": rows, "total": 1000}, 2000)
    *kept, mark = cut["rows"]
    assert (kept, cut["total"]) == (rows[: len(kept)], 1000)
    assert mark == f"… {1000 - len(kept)} more items"
    assert size(cut) > 1900


def test_a_long_text_keeps_its_beginning():
    assert trim("abc" * 1000, 500)[0].startswith("abc" * 150)
