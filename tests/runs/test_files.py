"""Several documents in one request, files that cannot be read, and what is attached."""

import pytest

from alfred_shared.contracts.decisions import Retry
from alfred_shared.errors import Refused
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.extractor.rig import mail
from tests.support.documents import TERMS, joined, locked, mailed, zipped

INVOICES = [make_invoice(seed) for seed in (5, 6, 7)]
NUMBERS = [invoice.number for invoice in INVOICES]
XMLS = [cii_xml(invoice) for invoice in INVOICES]
FILES = "/@unused/files"


def recipe(document="content"):
    attach = {"/@path/id": {"reply": "bill/id"}, "": {"document": document}}
    calls = [
        {"name": "bill", "operation": "createBill"},
        {"name": "file", "operation": "attachFile", "values": attach},
    ]
    return {"recipes": {"book": {"calls": calls}}}


def number(result):
    return result.calls[0].body["invoiceNumber"]


async def other_results(o, result):
    from alfred_shared.contracts.messages.public import DecisionStored

    stored = (
        DecisionStored(request_id=each, correlation_id=each, decision_id=each)
        for each in result.other_runs
    )
    return [await o._follow(o.clerk, each) for each in stored]


@pytest.mark.parametrize(("answer", "booked"), [("2", 1), ("@ignore", 0)])
async def test_of_two_documents_a_person_chooses_the_one_to_book(office, books, answer, booked):
    async with office() as o:
        asked = await o.start(mailed(*XMLS[:2]), yes=True)
        (question,) = asked.questions
        assert [c.value for c in question.candidates] == ["@split", "1", "2", "@ignore"]
        assert NUMBERS[1] in question.candidates[2].label
        with pytest.raises(Refused, match="up to 2"):
            await o.answer(asked, {FILES: "3"})
        assert books.writes == []
        chosen = await o.answer(asked, {FILES: answer})
    assert (number(chosen), chosen.other_runs) == (NUMBERS[booked], ())


async def test_each_document_of_one_mail_can_be_booked_in_turn(office, books):
    async with office() as o:
        for answer in ("1", "2"):
            await o.approve(await o.answer(await o.start(mailed(*XMLS[:2])), {FILES: answer}))
    assert [bill["invoiceNumber"] for bill in books.bills] == NUMBERS[:2]


async def test_a_split_starts_each_run_once(office):
    async with office() as o:
        asked = await o.answer(await o.start(zipped(*XMLS)), {FILES: "@split"})
        assert [number(r) for r in (asked, *await other_results(o, asked))] == NUMBERS
        archive = zipped(*XMLS)
        first, again = [await o.start(archive, split=True, request_id="a") for _ in "12"]
        assert first.other_runs == again.other_runs
        assert [number(r) for r in (first, *await other_results(o, first))] == NUMBERS
        assert len(await o.client.runs(o.clerk)) == 6


async def test_a_file_that_cannot_be_read_is_asked_about_also_after_a_split(office, books):
    async with office() as o:
        asked = await o.start(mailed(*XMLS[:2], locked(TERMS)), yes=True, split=True)
        (question,) = asked.questions
        assert (question.pointer, "password" in question.message) == (f"{FILES}/2.pdf", True)
        await o.approve(await o.answer(asked, {question.pointer: "@ignore"}))
    assert NUMBERS[0] in [bill["invoiceNumber"] for bill in books.bills]


@pytest.mark.parametrize("document", ["content", "original"])
async def test_the_books_get_the_invoice_unless_the_profile_wants_its_mail(office, books, document):
    pdf = text_pdf(INVOICES[0])
    sent = mailed(TERMS, pdf)
    async with office(recipe(document)) as o:
        done = await o.approve(await o.start(sent, operation="book"))
    expected = {"content": (pdf, "1.pdf"), "original": (sent, "invoice.eml")}
    assert (books.files[1], *done.calls[1].files) == expected[document]


async def test_a_mail_that_is_no_document_is_set_aside_until_it_is_retried(office):
    async with office() as o:
        aside = await o.start(mail("Lunch at noon?"), set_aside=True)
        assert (aside.status, aside.error.code) == ("rejected", "set_aside")
        assert (await o.decide(aside, Retry())).status == "needs_input"


def test_a_batch_is_one_run_for_each_document(books, run_alfred, tmp_path):
    books.configure()
    (tmp_path / "stack.pdf").write_bytes(joined(*map(text_pdf, INVOICES[:2])))
    (tmp_path / "list.csv").write_text(
        "Invoice number,Date,Supplier,Total\n"
        "A-1,2025-01-13,Ada Ltd,5.00\nA-2,2025-01-14,Bo Ltd,6.00"
    )
    options = ("--operation", "createBill", "--batch", "--dry-run", "--json")
    env = {"ALFRED_CONFIG": str(books.config)}
    lines = run_alfred("run", "Book", "stack.pdf", "list.csv", *options, env=env).lines
    assert [line["calls"][0]["body"]["invoiceNumber"] for line in lines] == [
        *NUMBERS[:2],
        "A-1",
        "A-2",
    ]
    assert [line["file"] for line in lines] == ["stack.pdf"] * 2 + ["list.csv"] * 2


@pytest.mark.parametrize(("pattern", "status"), [("*.pdf", "succeeded"), ("*", "needs_input")])
async def test_only_a_pattern_with_a_dot_ignores_an_unreadable_file(office, pattern, status):
    post = mailed(XMLS[0], locked(text_pdf(INVOICES[1])))
    async with office({"ignore": {"createBill": [pattern]}}) as o:
        assert (await o.start(post, yes=True)).status == status
