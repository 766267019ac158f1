"""From `alfred init` to a posted bill in Celerp, with no line of YAML written by hand."""

from dataclasses import replace

import pytest

from examples.invoices import cii_xml, text_pdf
from tests.servers.test_celerp import EXPENSES, add_supplier, bills, invoice, ledger, owed_for

ONE_RATE = [("2", "10.50", 19), ("3", "4.99", 19)]


@pytest.fixture
def alfred(run_alfred, celerp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env = {"CELERP_PASSWORD": celerp.company.password}
    return lambda *arguments: run_alfred(*arguments, "--json", env=env).lines[-1]


def guided(alfred, celerp, answers):
    """Run `alfred init`, and check that it has no question left and has changed nothing."""
    kinds = ("doc", "contact", "journal_entry")
    before = [celerp.records(kind) for kind in kinds]
    options = ["--secret-env=CELERP_PASSWORD", "--sample=sample.pdf"]
    options += [f"--set={key}={value}" for key, value in answers.items()]
    outcome = alfred("init", f"{celerp.url}/openapi.json", *options)
    assert (outcome["questions"], outcome["plan"]["status"]) == ([], "planned")
    assert [celerp.records(kind) for kind in kinds] == before
    assert celerp.company.password not in outcome["profile"]


def book_in_empty_books(alfred, celerp, date):
    answers = {
        "user": celerp.company.email,
        "/doc_type": "bill",
        "date": date,
        "supplier/contact_type": "vendor",
        "account": EXPENSES,
    }
    guided(alfred, celerp, answers)
    new = alfred("run", "book this", "sample.pdf")
    waiting = alfred("answer", new["request_id"], "--set=/@lookup/supplier=@create")
    return alfred("approve", waiting["request_id"])


def test_empty_books_take_six_answers_with_the_new_supplier(alfred, celerp, tmp_path):
    (tmp_path / "sample.pdf").write_bytes(text_pdf(sent := invoice(1, ONE_RATE)))
    assert book_in_empty_books(alfred, celerp, "issue_date")["status"] == "succeeded"
    assert ledger(celerp) == owed_for(sent)


def test_a_wrong_guess_at_the_dates_property_posts_nothing(alfred, celerp, tmp_path):
    """Celerp keeps the unknown property, and dates the bill today."""
    (tmp_path / "sample.pdf").write_bytes(text_pdf(invoice(1, ONE_RATE)))
    stopped = book_in_empty_books(alfred, celerp, "invoice_date")
    assert (stopped["status"], ledger(celerp)) == ("needs_input", {})
    assert [bill["status"] for bill in bills(celerp).values()] == ["draft"]


def test_books_in_use_take_two_answers(alfred, celerp, tmp_path):
    supplier = add_supplier(celerp)
    with celerp.signed_in() as client:
        taxes = [{"name": f"VSt {rate}", "rate": rate} for rate in (19, 7)]
        client.patch("/companies/me/purchasing-taxes", json={"taxes": taxes}).raise_for_status()
        draft = {"doc_type": "bill", "reference": "EARLIER", "total": 1}
        client.post("/docs", json=draft).raise_for_status()
    (tmp_path / "sample.pdf").write_bytes(data := text_pdf(sent := invoice(1)))
    guided(alfred, celerp, {"user": celerp.company.email, "account": EXPENSES})

    assert alfred("run", "book this", "sample.pdf", "--yes")["status"] == "succeeded"
    bill = bills(celerp)[sent.number]
    assert (bill["contact_id"], bill["due_date"]) == (supplier, sent.due.isoformat())
    assert [line["taxes"][0]["code"] for line in bill["line_items"]] == ["VSt 19", "VSt 7"]
    assert [file["size"] for file in bill["files"]] == [len(data)]

    others = {
        "credit.xml": replace(invoice(2), credit_note=True),
        "dollars.xml": replace(invoice(3), currency="USD"),
        "reverse.xml": replace(invoice(4, [("1", "80", 0)]), tax_category="AE"),
    }
    for name, each in others.items():
        (tmp_path / name).write_bytes(cii_xml(each))
    credit, *held = (alfred("run", "book this", name, "--yes") for name in others)
    assert credit["error"]["code"] == "not_booked"
    asked = [question["pointer"] for result in held for question in result["questions"]]
    assert asked == ["/conversion_rate", "/@tax/AE-0-DE"]
    assert ledger(celerp) == owed_for(sent)
    assert bills(celerp).keys() == {"EARLIER", sent.number}


def test_one_more_answer_books_credit_notes(alfred, celerp, tmp_path):
    add_supplier(celerp)
    (tmp_path / "sample.pdf").write_bytes(text_pdf(invoice(1, ONE_RATE)))
    (tmp_path / "credit.xml").write_bytes(
        cii_xml(credit := replace(invoice(2, ONE_RATE), credit_note=True))
    )
    answers = {"user": celerp.company.email, "account": EXPENSES, "date": "issue_date"}
    guided(alfred, celerp, answers | {"/doc_type": "bill", "credit/doc_type": "debit_note"})
    assert alfred("run", "book this", "credit.xml", "--yes")["status"] == "succeeded"
    owed = owed_for(replace(credit, credit_note=False))
    assert ledger(celerp) == {account: -amount for account, amount in owed.items()}
