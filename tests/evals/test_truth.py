import pytest
from stdnum import iban

from evals.generators import LAYOUTS, make_invoice, make_sender, printed_truth

LAYOUT = LAYOUTS["dinbrief"]
INVOICE = make_invoice(LAYOUT, sender=0, index=0)
HEAD = f"{INVOICE.seller.name}\n{INVOICE.buyer.name}\n{INVOICE.number}\n{INVOICE.issued:%d.%m.%Y}\n"


def test_only_what_is_printed_is_true():
    truth = printed_truth(LAYOUT, INVOICE, f"{HEAD}{INVOICE.total} €")
    assert (truth["total_amount"], truth["currency"]) == (str(INVOICE.total), "EUR")
    assert truth["iban"] is truth["due_date"] is truth["seller_vat_id"] is None
    assert "net_amount" not in truth


def test_a_page_with_another_total_is_refused():
    with pytest.raises(ValueError, match="total_amount"):
        printed_truth(LAYOUT, INVOICE, f"{HEAD}1{INVOICE.total}")


def test_senders_differ_and_keep_their_account():
    senders = [make_sender(layout, number) for layout in LAYOUTS.values() for number in range(6)]
    assert len({sender.name for sender in senders}) == len(senders)
    assert all(iban.is_valid(sender.iban) for sender in senders if sender.country != "US")
    later = make_invoice(LAYOUT, sender=0, index=1)
    assert later.seller == INVOICE.seller
    assert later.number != INVOICE.number
