from collections import Counter

from alfred.compose import PIPELINE
from bench.chaos.cases import KEYED, UNKEYED, Fate, make_cases
from bench.chaos.scenarios import BROKER, DATABASE, FULL, Blow


def test_a_seed_fixes_the_requests_and_the_order_of_faults():
    assert (
        make_cases(7, 40, FULL.apis) == make_cases(7, 40, FULL.apis) != make_cases(8, 40, FULL.apis)
    )
    assert FULL.schedule(7) == FULL.schedule(7) != FULL.schedule(8)


def test_the_requests_hold_every_fate_twins_and_repeats_at_both_apis():
    cases = make_cases(1, 1000, FULL.apis)
    assert {case.fate for case in cases} == set(Fate) - {Fate.INTERRUPTED}
    bookings = Counter((case.api, case.number) for case in cases)
    assert {api for (api, _), count in bookings.items() if count == 2} == {KEYED, UNKEYED}
    assert {case.api for case in cases if case.repeated} == {KEYED, UNKEYED}


def test_the_full_run_kills_fifty_times_and_spares_nothing():
    faults = Counter(FULL.schedule(1))
    assert sum(faults[Blow.KILL, service] for service in PIPELINE) >= 50
    assert all(faults[blow, s] for s in PIPELINE for blow in (Blow.KILL, Blow.FREEZE, Blow.JOIN))
    assert all(faults[blow, s] for s in (BROKER, DATABASE) for blow in (Blow.KILL, Blow.STOP))
