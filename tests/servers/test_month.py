"""The short quarter of `make month`: from Dovecot, through Kafka, into Celerp's ledger."""

from bench.month.firm import run_quarter
from bench.month.quarter import FULL, SHORT, quarter
from bench.month.report import counted, report, untouched


async def test_a_short_quarter_is_booked_to_the_cent(deployment, celerp_server, dovecot, tmp_path):
    servers = (celerp_server | dovecot).items()
    env = deployment.env | {name: value for name, value in servers if "ALFRED_TEST_" in name}
    outcome = await run_quarter(SHORT, 1, env, tmp_path)
    later = counted(outcome)
    assert (outcome.faults, outcome.kills) == ([], 2), report(outcome)
    assert untouched(outcome, later) >= len(later) - 2, report(outcome)


def test_the_full_quarter_has_300_documents_from_40_suppliers():
    post = quarter(FULL, 1)
    assert (len(post), len({each.invoice.seller.name for each in post})) == (300, 40)
    numbers = [(each.supplier, each.invoice.number) for each in post if each.is_bookable]
    assert len(set(numbers)) == len(numbers)
