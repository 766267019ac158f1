"""What tells one document, one operation and one set of books from another."""

import asyncio
import json
import threading
import time
from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from sqlalchemy import select

from alfred_operator import runner
from alfred_operator.store.purge import purge
from alfred_shared.contracts.decisions import Resume, Settle
from alfred_shared.errors import Refused
from alfred_shared.storage.tables.operator import claims
from examples.invoices import cii_xml, make_invoice, text_pdf, ubl_xml
from tests.runs.test_recipes import PROFILE
from tests.support.books_fixtures import BILL, SPEC
from tests.support.documents import forwarded, mailed, page

INVOICE = make_invoice(1, rows=1)
OTHER = make_invoice(2, rows=2)
XML = cii_xml(INVOICE)
LATER = INVOICE.issued + timedelta(days=365)
VAT_IDS = ("DE136695976", "DE811907980")
TERMS = page("General terms and conditions\nGoods remain ours until they are paid for.")
RECEIPT = page("Cafe Sonne GmbH\nReceipt\nDate: 2026-03-04\nCoffee 4.20\nTotal: 4.20 EUR")
NEW, ASKS, SAME = "succeeded", "asks", "duplicate"


def invoice(name=None, vat_id=None, **changes):
    seller = INVOICE.seller
    vat_id = seller.vat_id if vat_id is None else vat_id
    return replace(
        INVOICE, seller=replace(seller, name=name or seller.name, vat_id=vat_id), **changes
    )


def outcome(result):
    asks = [question.pointer for question in result.questions] == ["/@duplicate"]
    return ASKS if asks else result.status


async def book(o, *files, **members):
    """Start a run, and approve what a finding or a doubt holds back."""
    result = await o.start(*files, yes=True, **members)
    return (
        await o.approve(result)
        if result.plan_hash and result.status.startswith("needs")
        else result
    )


def add_operation(books, name, path, body):
    operation = SPEC["paths"]["/bills"]["post"] | {"operationId": name, "summary": name}
    operation["requestBody"] = {"content": {"application/json": {"schema": body}}}
    books.spec.write_text(
        json.dumps(SPEC | {"paths": SPEC["paths"] | {f"/{path}": {"post": operation}}})
    )
    setattr(books, path, [])
    return {"operations": ["createBill", name]}


PAIRS = {
    "next year's 17": (
        {"number": "17"},
        {"number": "17", "issued": LATER, "lines": OTHER.lines},
        ASKS,
    ),
    "digits grouped otherwise": (
        {"number": "2026-1-11"},
        {"number": "2026-11-1", "issued": LATER},
        NEW,
    ),
    "the same on one day": ({"number": "2026-1-11"}, {"number": "2026-11-1"}, ASKS),
    "two legal forms": (
        {"name": "Schmidt GmbH", "vat_id": VAT_IDS[0]},
        {"name": "Schmidt AG", "vat_id": VAT_IDS[1]},
        NEW,
    ),
    "two suppliers with one VAT id": ({"name": "Nord GmbH"}, {"name": "Sued GmbH"}, ASKS),
    "and nothing else in common": (
        {"name": "Ost GmbH"},
        {"name": "West GmbH", "issued": LATER, "lines": OTHER.lines},
        NEW,
    ),
    "a credit note with the number": ({}, {"credit_note": True, "issued": LATER}, NEW),
    "leading zeros": ({"number": "0004711"}, {"number": "4711"}, ASKS),
    "a prefix": ({"number": "RE-2026-0043"}, {"number": "2026-0043"}, ASKS),
    "no separators": ({"number": "RE-2026-0043"}, {"number": "re20260043"}, SAME),
    "a misread zero": ({"number": "RE-1043"}, {"number": "RE-1O43"}, ASKS),
    "und": (
        {"name": "Müller & Söhne", "vat_id": ""},
        {"name": "Müller und Söhne", "vat_id": ""},
        SAME,
    ),
    "Inc.": (
        {"name": "Acme Inc.", "vat_id": ""},
        {"name": "Acme Incorporated", "vat_id": ""},
        SAME,
    ),
    "recurring": ({"number": "M-01"}, {"number": "M-02", "issued": LATER}, NEW),
    "sequential on one day": ({"number": "43/2026"}, {"number": "44/2026"}, NEW),
}


async def test_pairs_of_invoices_are_the_same_suspect_or_new(office, books):
    found = {}
    async with office() as o:
        for index, (name, (*pair, _)) in enumerate(PAIRS.items()):
            # Each pair has a supplier and an amount of its own.
            own = make_invoice(100 + index, rows=1)
            usual = {"name": f"Firm{index} GmbH", "vat_id": f"DE{index:09}", "lines": own.lines}
            first, second = (cii_xml(invoice(**usual | changes)) for changes in pair)
            assert outcome(await book(o, first)) == NEW, name
            found[name] = outcome(await book(o, second))
    assert found == {name: expected for name, (_, _, expected) in PAIRS.items()}


async def test_the_question_shows_both_and_only_its_answer_passes_it(office, books):
    second = invoice(issued=LATER)
    rule = {"name": "all", "operations": ["createBill"]}
    async with office({"auto_approve": [rule]}) as o:
        first = await o.start(XML)
        asking, twin = await o.start(cii_xml(second), yes=True), await o.start(ubl_xml(second))
        own, other = asking.questions[0].compared
        assert (own.date, other.date) == (str(LATER), str(INVOICE.issued))
        assert (other.run, other.state) == (first.request_id, "written")
        assert (other.supplier, other.number) == (INVOICE.seller.name, INVOICE.number)
        assert other.total == own.total == INVOICE.truth()["total_amount"]
        with pytest.raises(Refused, match="open questions"):
            await o.approve(asking.but(plan_hash=first.plan_hash))
        with pytest.raises(Refused, match="another or same"):
            await o.answer(asking, {"/@duplicate": "yes"})

        same = await o.answer(twin, {"/@duplicate": "same"})
        assert (same.status, same.duplicate_of) == ("duplicate", first.request_id)
        booked = await o.approve(await o.answer(asking, {"/@duplicate": "another"}))
        assert (await o.start(ubl_xml(second))).duplicate_of == booked.request_id
    assert len(books.bills) == 2


async def test_a_purged_run_keeps_hashes_and_shows_what_agrees(office, books):
    async with office() as o:
        await o.start(XML, yes=True)
    async with office() as o:
        await purge(o.context.database, o.context.blobs, time.time() + 1)
        kept = str(await o.context.database.fetch(select(claims)))
        assert not [
            f for f in (INVOICE.number, INVOICE.seller.name, str(INVOICE.issued)) if f in kept
        ]
        assert outcome(await o.start(ubl_xml(INVOICE), yes=True)) == SAME
        asking = await o.start(cii_xml(invoice(issued=LATER)), yes=True)
    other = asking.questions[0].compared[1]
    assert (other.number, other.date) == (INVOICE.number, None)


async def test_invoices_that_share_their_terms_are_both_booked(office, books):
    async with office() as o:
        for seed in (1, 2):
            assert outcome(await book(o, text_pdf(make_invoice(seed)), TERMS)) == NEW
        assert outcome(await book(o, mailed(text_pdf(make_invoice(3)), TERMS))) == NEW


async def test_a_receipt_is_the_same_bare_in_a_mail_and_forwarded(office, books):
    body = BILL | {"required": ["total"]}
    async with office(add_operation(books, "createExpense", "expenses", body)) as o:
        files = (RECEIPT, mailed(RECEIPT), forwarded(RECEIPT), RECEIPT + b"\n% scanned again")
        found = [outcome(await book(o, file, operation="createExpense")) for file in files]
    assert (found, len(books.expenses)) == ([NEW, SAME, SAME, ASKS], 1)


@pytest.mark.parametrize(
    ("name", "path", "expected"),
    [("createBillPayment", "payments", NEW), ("createExpense", "expenses", ASKS)],
)
async def test_a_bill_follows_its_payment_but_not_another_booking(
    office, books, name, path, expected
):
    async with office(add_operation(books, name, path, BILL)) as o:
        assert outcome(await book(o, XML, operation=name)) == NEW
        assert outcome(await book(o, XML)) == expected
        assert outcome(await book(o, XML, operation=name)) == SAME


async def test_identical_notes_can_make_two_tickets(office, books):
    body = {
        "type": "object",
        "required": ["subject"],
        "properties": {"subject": {"type": "string"}},
    }
    async with office(add_operation(books, "createTicket", "tickets", body)) as o:
        for expected in (NEW, ASKS):
            result = await book(
                o, b"Subject: The printer is out of toner\n", operation="createTicket"
            )
            assert outcome(result) == expected
        await o.approve(await o.answer(result, {"/@duplicate": "another"}))
    assert len(books.tickets) == 2


async def test_the_books_are_known_apart_from_details_of_the_profile(office, books):
    def headers(**values):
        return {"parameters": {"header": {"Tenant": "a"} | values}}

    async with office(headers()) as o:
        await o.start(XML, yes=True)
    for profile, expected in [
        (headers(**{"X-Source": "alfred", "User-Agent": "x"}), SAME),
        (headers() | {"base_url": books.url.replace("127.0.0.1", "localhost") + "/"}, SAME),
        (headers() | {"base_url": books.url + "/v2"}, ASKS),
        (headers(**{"X-Shop-Id": "7"}), ASKS),
        ({}, ASKS),
        (headers(Tenant="b"), NEW),
    ]:
        async with office(profile) as o:
            assert outcome(await o.start(XML, yes=True)) == expected, profile
    assert len(books.bills) == 2


@pytest.mark.parametrize("patience", [0, 60])
@pytest.mark.parametrize(("refused", "expected"), [(True, NEW), (False, SAME)])
async def test_a_repeat_of_a_write_in_flight_follows_its_outcome(
    office, books, api, monkeypatch, patience, refused, expected
):
    monkeypatch.setattr(runner, "PATIENCE_SECONDS", patience)
    arrived, go_on = threading.Event(), threading.Event()

    def slowly(request):
        arrived.set()
        go_on.wait(30)
        return api.reply(422) if refused else books.serve(request)

    books.trouble["POST", "/bills"] = [slowly]
    async with office(sweep_seconds=0.1) as o, asyncio.timeout(60):
        first = asyncio.create_task(o.start(XML, yes=True))
        await asyncio.to_thread(arrived.wait, 30)
        second = asyncio.create_task(o.start(XML, yes=True, request_id="second"))
        await asyncio.wait([second], timeout=0.5 if patience else None)
        assert not second.done() if patience else "not booked yet" in second.result().feedback
        go_on.set()
        await asyncio.gather(first, second)
        while (result := await o.client.stopped(o.clerk, "second")).status == "needs_input":
            await asyncio.sleep(0.05)
    assert (result.status, len(books.bills)) == (expected, 1)


async def dismissed(o, books, **members):
    """Return a run that was settled as not written, and the write that may yet be committed."""
    books.trouble["POST", "/bills"] = [books.api.hang_up()]
    run = await o.decide(await book(o, XML, **members), Settle(written=False))
    return run, next(r for r in books.api.requests if (r.method, r.path) == ("POST", "/bills"))


@pytest.mark.parametrize(("commits", "expected"), [(True, SAME), (False, NEW)])
async def test_the_api_is_asked_before_a_dismissed_write_is_repeated(
    office, books, commits, expected
):
    books.contacts.append({"id": "c1", "name": INVOICE.seller.name})
    async with office(PROFILE) as o:
        _, write = await dismissed(o, books)
        if commits:
            books.serve(write)
        assert outcome(await o.start(XML, yes=True)) == expected
        assert "already booked" in (await o.start(XML, yes=True)).feedback
    assert len(books.bills) == 1


@pytest.mark.parametrize(("answer", "expected"), [("same", SAME), ("another", NEW)])
async def test_without_a_look_up_alfred_says_that_it_cannot_know(office, books, answer, expected):
    async with office() as o:
        await dismissed(o, books)
        asking = await o.start(XML, yes=True)
        assert "cannot know" in asking.feedback
        result = await o.answer(asking, {"/@duplicate": answer})
        assert outcome(result if answer == "same" else await o.approve(result)) == expected


@pytest.mark.parametrize("found_by_another_run", [False, True])
async def test_a_resumed_recipe_goes_on_from_its_own_late_write(
    office, books, found_by_another_run
):
    books.trouble["POST", "/bills"] = [books.api.hang_up()]
    async with office(PROFILE) as o:
        asking = await o.start(XML, operation="book")
        doubtful = await o.approve(await o.answer(asking, {"/@lookup/supplier": "@create"}))
        half = await o.decide(doubtful, Settle(written=False))
        books.serve(next(r for r in books.api.requests if (r.method, r.path) == ("POST", "/bills")))
        if found_by_another_run:
            assert outcome(await o.start(XML, yes=True)) == SAME
        result = await o.decide(half, Resume())
        if found_by_another_run:
            result = await o.approve(await o.answer(result, {"/@calls/attach/@path/id": 1}))
    assert (result.status, len(books.bills), books.files) == ("succeeded", 1, {1: XML})


async def test_of_two_replicas_one_writes_each_invoice(office, books, database_settings):
    invoices = [make_invoice(seed, rows=1) for seed in range(8)]
    url = database_settings.database_url
    async with office(database_url=url) as one, office(database_url=url) as two:
        for each in invoices:
            a, b = await one.start(cii_xml(each)), await two.start(ubl_xml(each))
            ends = await asyncio.gather(one.approve(a), two.approve(b))
            assert sorted(map(outcome, ends)) == [SAME, NEW]
    assert len(books.bills) == len(invoices)


def test_the_question_is_answered_on_the_command_line(run_alfred, books, tmp_path):
    books.configure()
    for name, each in (("first.xml", INVOICE), ("second.xml", invoice(issued=LATER))):
        (tmp_path / name).write_bytes(cii_xml(each))
        ran = run_alfred("run", "Record this supplier invoice", name, "--yes", "--json")
    assert (ran.code, len(ran.one["questions"][0]["compared"])) == (3, 2)
    answered = run_alfred("answer", ran.one["request_id"], "--set", "/@duplicate=same", "--json")
    assert (answered.one["status"], len(books.bills)) == (SAME, 1)


def spelled(random, original):
    """Return the invoice as another sender's system, or another person, would send it."""
    year, serial = original.number.split("-")[1:]
    numbers = (
        original.number,
        f"{year}-{serial}",
        f"RE {year}/{serial}",
        f"RE-{year}-{int(serial)}",
    )
    name = original.seller.name
    names = (name, name.upper(), name.replace("&", "und"), name.removesuffix(" GmbH"))
    vat_id = random.choice([original.seller.vat_id, ""])
    seller = replace(original.seller, name=random.choice(names), vat_id=vat_id)
    file = random.choice([cii_xml, ubl_xml])(
        replace(original, seller=seller, number=random.choice(numbers))
    )
    return random.choice([bytes, mailed, forwarded, lambda data: mailed(data, TERMS)])(file)


@pytest.mark.parametrize("seed", [1, 2])
async def test_no_spelling_is_booked_twice_and_no_near_miss_is_dropped(
    office, books, database_settings, seed
):
    random = Random(seed)
    serial = random.randrange(1, 90)
    first = invoice("Berg & Tal GmbH", VAT_IDS[0], number=f"RE-2026-{serial:04}")
    originals = [
        first,
        replace(first, number=f"RE-2026-{serial + 1:04}"),
        replace(first, number=f"RE-2026-{serial + 2:04}", issued=LATER),
        replace(first, issued=LATER + timedelta(days=1), lines=OTHER.lines),
        replace(first, lines=OTHER.lines),
        invoice("Feld & Flur GmbH", VAT_IDS[1], number=first.number),
    ]
    sent = [
        (index, spelled(random, each)) for index, each in enumerate(originals) for _ in range(4)
    ]
    random.shuffle(sent)
    async with office(database_url=database_settings.database_url) as o:
        results = await asyncio.gather(*(book(o, file) for _, file in sent))
        original_of = {r.request_id: index for r, (index, _) in zip(results, sent, strict=True)}
        written = []
        for result in results:
            own = original_of[result.request_id]
            while outcome(result) == ASKS:  # A person who knows the truth answers.
                (question,) = result.questions
                pairs = zip(question.compared[1:], question.candidates[1:], strict=True)
                same = (c.value for other, c in pairs if original_of[other.run] == own)
                result = await o.answer(result, {"/@duplicate": next(same, "another")})
            if result.status == "needs_approval":
                result = await o.approve(result)
            assert outcome(result) in (NEW, SAME)
            assert result.status != SAME or original_of[result.duplicate_of] == own
            written += [own] * (result.status == NEW)
    assert sorted(written) == list(range(len(originals)))
    assert len(books.bills) == len(originals)
