import asyncio

import pytest

from alfred_executor.lookups.party_records import party_of
from alfred_executor.lookups.record_matching import Directory
from alfred_shared.config.profiles import Lookup
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.errors import Refused, Unauthorized
from alfred_shared.storage.memories import lookup_key
from alfred_shared.storage.tables.operator import memories

CONTACTS = [{"id": number, "name": f"Firm {letter} GmbH"} for number, letter in enumerate("abcde")]


def command(rig, value, fresh=False, **lookup):
    read = rig.command("GET")
    lookup = Lookup(operation="op", field="seller_name", **lookup)
    return LookUp(
        **read.ids(), call=read.call, name="supplier", lookup=lookup, value=value, fresh=fresh
    )


@pytest.fixture
async def look_up(rig):
    executor = await rig.replica()

    async def run(value, **options):
        return await executor(await rig.release(command(rig, value, **options)))

    return run


@pytest.mark.parametrize(
    ("name", "records", "hit"),
    [
        ("Müller GmbH & Co. KG", ["MUELLER GmbH und Co KG", "Müller Bau GmbH"], 0),
        ("Acme Limited", ["Acme Ltd."], 0),
        ("Acme", ["Acme Inc."], 0),
        ("Acme GmbH", ["Acme AG", "Acme GmbH"], 1),
        ("Acme GmbH", ["Acme AG"], None),
        ("Acme GmbH", ["Acme GmbH & Co. KG"], None),
        ("Acme", ["Acme AG", "Acme GmbH"], None),
        ("Acme GmbH", ["Acme GmbH", "ACME GmbH"], None),
        ("Acme GmbH", ["Acmo GmbH"], None),
    ],
)
def test_only_one_equal_name_is_a_hit_and_near_ones_are_offered(name, records, hit):
    candidates = [Candidate(value=number, label=label) for number, label in enumerate(records)]
    directory = Directory(candidates, exact=False, complete=True)
    assert getattr(directory.hit(name), "value", None) == hit
    assert directory.closest(name)


async def test_a_look_up_needs_its_release(rig, api):
    with pytest.raises(Unauthorized):
        await (await rig.replica())(command(rig, "Firm a"))
    assert api.requests == []


@pytest.mark.parametrize(
    ("paging", "first"),
    [
        ({"parameter": "at"}, lambda at: (int(at) - 1) * 2),
        ({"parameter": "at", "start": 0, "step": 100}, int),
        ({"parameter": "at", "cursor": "/after"}, lambda at: int(at or 0)),
    ],
)
async def test_every_page_is_read(look_up, api, paging, first):
    def page(request):
        start = first(request.query.get("at", [""])[0])
        after = f"https://elsewhere.invalid/?at={start + 2}" if start < 4 else None
        return api.reply(200, {"rows": CONTACTS[start : start + 2], "after": after})

    api.default = page
    assert (await look_up("FIRM E", items="/rows", paging=paging)).hit.value == 4
    assert len(api.requests) == 3


@pytest.mark.parametrize(
    ("more", "paging"),
    [
        ({}, {"parameter": "p", "max_pages": 1}),
        ({}, {"parameter": "ignored"}),
        ({"has_more": True}, None),
    ],
)
async def test_an_incomplete_listing_is_never_a_clear_hit(look_up, api, more, paging):
    api.default = api.reply(200, {"rows": CONTACTS, **more})
    found = await look_up("Firm a GmbH", items="/rows", paging=paging)
    assert (found.hit, found.candidates[0].value) == (None, 0)


async def test_a_record_that_is_added_between_two_pages_leaves_the_listing_whole(look_up, api):
    newest_first = CONTACTS[:1]

    def page(request):
        reply = api.reply(200, newest_first[int(request.query["at"][0]) :])
        newest_first[:] = CONTACTS[1::-1]
        return reply

    api.default = page
    paging = {"parameter": "at", "start": 0, "step": 100}
    assert (await look_up("Firm a GmbH", paging=paging)).hit.value == 0


async def test_hits_are_cached_but_a_miss_never_hides_a_new_record(look_up, api):
    api.default = api.reply(200, CONTACTS)
    found = await asyncio.gather(*(look_up(contact["name"]) for contact in CONTACTS))
    assert ([each.hit.value for each in found], len(api.requests)) == ([0, 1, 2, 3, 4], 1)
    assert (await look_up("Newcomer")).hit is None
    api.default = api.reply(200, [*CONTACTS, {"id": 9, "name": "Newcomer"}])
    assert (await look_up("Newcomer")).hit.value == 9


async def test_a_confirmed_answer_wins_unless_the_look_up_is_fresh(look_up, rig, api):
    api.default = api.reply(200, CONTACTS)
    row = {"kind": "lookup", "api": "erp", "key": lookup_key("", "supplier", "Firm a")}
    row |= {"value": '{"value": 77, "label": "A"}', "confirmed_by": "me", "confirmed_at": 0}
    await rig.database.execute(memories.insert(), row)
    assert (await look_up("Firm a")).hit.value == 77
    assert [(await look_up("Firm a", fresh=True)).hit.value for _ in range(2)] == [0, 0]
    assert len(api.requests) == 2


async def test_an_exact_match_tells_similar_numbers_apart(look_up, api):
    api.default = api.reply(200, [{"id": 1, "name": "RE-1-11"}])
    assert (await look_up("RE-11-1", match="exact")).hit is None
    assert (await look_up("RE-1-11", match="exact")).hit.value == 1


async def test_a_failing_read_or_a_wrong_pointer_is_refused_not_a_miss(look_up, api):
    api.script(api.reply(403, {"message": "No scope"}), api.reply(200, {"data": CONTACTS}))
    with pytest.raises(Refused, match="No scope"):
        await look_up("Firm a")
    with pytest.raises(Refused, match="no list of records at /rows"):
        await look_up("Firm a", items="/rows")


@pytest.mark.parametrize(
    ("record", "facts"),
    [
        ({"vat_number": "de 136 695 976"}, {"vat_ids": ("DE136695976",)}),
        ({"x": "DE136695976", "y": "DE136695977"}, {"vat_ids": ("DE136695976",)}),
        ({"TaxNumber": "12-3456789", "phone": "123456789"}, {"vat_ids": ("123456789",)}),
        (
            {"banks": [{"no": "DE89 3704 0044 0532 0130 00"}]},
            {"ibans": ("DE89370400440532013000",)},
        ),
        ({"address": {"country": {"code": "CA", "name": "Canada"}}}, {"country": "CA"}),
        ({"addresses": [{"country": "CA"}, {"country": "US"}]}, {}),
        ({"CurrencyRef": {"value": "CAD"}, "code": "EUR"}, {"currency": "CAD"}),
        ({"parent": {"vatId": "DE136695976"}, "vatId": "n/a"}, {}),
    ],
)
def test_a_records_facts_are_known_by_their_names_or_check_digits(record, facts):
    party = party_of(record, 7, "Acme")
    assert party.model_dump(exclude_defaults=True) == {"id": 7, "name": "Acme", **facts}
