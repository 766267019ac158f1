from hypothesis import given
from hypothesis import strategies as st

from alfred_shared.bus.offsets import Offsets


@given(st.permutations(range(10, 30)))
def test_the_commit_is_always_the_lowest_unfinished_offset(order):
    offsets = Offsets(10, None, 30)
    for offset in range(10, 30):
        offsets.begin(offset)
    for count, offset in enumerate(order, 1):
        offsets.finish(offset)
        assert offsets.commit(held=True)[0] == min(order[count:], default=30)


def hand_over(*, crashes):
    note = None
    for crashed in crashes:
        offsets = Offsets(0, note, 2)
        offsets.begin(0)
        note = offsets.commit(held=crashed)[1]
    return Offsets(0, note, 2)


def test_only_repeated_crashes_make_a_backlog_suspect():
    assert not hand_over(crashes=[False] * 5).is_suspect(0)
    assert not hand_over(crashes=[True, False]).is_suspect(0)
    assert hand_over(crashes=[True, False, True]).is_suspect(1)
    assert not hand_over(crashes=[True, True]).is_suspect(2)


def test_crashes_are_forgotten_once_their_backlog_is_finished():
    offsets = hand_over(crashes=[True] * 4)
    offsets.begin(1)
    offsets.finish(1)
    assert not Offsets(2, offsets.commit(held=True)[1], 9).is_suspect(2)
