"""The short chaos run, and the proof that it can fail."""

import sys
from pathlib import Path

import pytest

from bench.chaos.cases import UNKEYED
from bench.chaos.judge import Rule, judge
from bench.chaos.report import report
from bench.chaos.scenarios import EXECUTOR, SHORT, Blow, Scenario
from bench.chaos.storm import run

FORGETFUL = [sys.executable, str(Path(__file__).with_name("forgetful_executor.py"))]

pytestmark = pytest.mark.timeout(SHORT.limit_seconds + 200)


def test_nothing_is_lost_doubled_or_unapproved_under_faults(tmp_path):
    evidence = run(SHORT, 1, tmp_path)
    violations = judge(evidence)
    assert not violations, f"{report(evidence, violations)}\nLogs: {tmp_path}"
    assert len(evidence.cases) >= SHORT.requests + SHORT.batch_files
    assert {(strike.blow, strike.target) for strike in evidence.strikes} >= set(SHORT.faults)


def test_without_the_record_of_writes_a_killed_sender_doubles_a_bill(tmp_path):
    """The kill comes between the API's commit and its answer, so the command comes again."""
    one_kill = Scenario(
        requests=10,
        faults=((Blow.KILL, EXECUTOR),),
        limit_seconds=SHORT.limit_seconds,
        trouble_rate=0,
        replicas=1,
        apis=(UNKEYED,),
    )
    evidence = run(one_kill, 1, tmp_path, commands={EXECUTOR: FORGETFUL})
    # A cancellation asks the same record whether the bill was sent, so it may fail too.
    broken = {violation.rule for violation in judge(evidence)}
    assert broken - {Rule.SENT_CANCELLED, Rule.UNREPORTED} == {Rule.TWICE}
