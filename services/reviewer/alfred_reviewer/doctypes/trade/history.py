"""Loads and produces the memories about a supplier and the company."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace

from alfred_reviewer.doctypes.trade.case import Case
from alfred_shared.contracts.mapping import Teaching
from alfred_shared.doctypes.base import OPPOSITE
from alfred_shared.doctypes.trade.identity import party_keys
from alfred_shared.storage.database import Database
from alfred_shared.storage.memories import recall, recall_all
from alfred_shared.values import parse_iban
from alfred_shared.values.companies import company_key, parse_company


async def with_history(case: Case, database: Database, api: str) -> Case:
    """Return the case with the supplier's accounts, and with what people accepted before."""
    keys, exact = _accepted_keys(case), _full_name_keys(case)
    suppliers = [*party_keys(case.fields), *exact] if case.accounts else []
    accounts, accepted, company = await asyncio.gather(
        recall(database, "account", api, suppliers),
        recall(database, "accepted", api, list(keys)),
        recall_all(database, "company", api),
    )
    if accounts.keys() & exact:
        # The name without its legal form may hold the accounts of a sister company.
        accounts = {key: each for key, each in accounts.items() if not key.startswith("name:")}
    return replace(
        case,
        known_accounts=[str(listed) for listed in accounts.values()],
        accepted={keys[key] for key, seen in accepted.items() if seen == case.subjects[keys[key]]},
        company=case.company or [str(name) for name in company],
    )


def teachings(case: Case, *, learns_company: bool) -> Iterator[Teaching]:
    """Yield what is to be remembered once the document is booked."""
    unsure = None if case.knows("iban") else case.text("iban")
    if accounts := [iban for iban in case.accounts if parse_iban(iban) and iban != unsure]:
        # A document that names only some of the known accounts forgets none.
        known = () if case.new_accounts else case.known_accounts
        listed = min(known, key=len, default=",".join(accounts))
        first = not case.known_accounts and bool(case.unrecorded_accounts)
        for key in (*party_keys(case.fields), *_full_name_keys(case)):
            yield Teaching(
                kind="account", key=key, value=listed, needs_person=False, is_first=first
            )
    ours = f"{case.our_role}_name"
    if not case.books:
        return
    if learns_company and case.knows(ours) and (name := case.text(ours)):
        yield Teaching(kind="company", key=company_key(name), value=name)
    for key, check in _accepted_keys(case).items():
        yield Teaching(kind="accepted", key=key, value=case.subjects[check])


def _full_name_keys(case: Case) -> list[str]:
    """Return the key of the supplier's name with its legal form, if it has one."""
    core, form = parse_company(case.text("seller_name") or "")
    return [f"firm:{core} {form}"] if form else []


def _accepted_keys(case: Case) -> dict[str, str]:
    """Return the memory keys for the other party, each with its check.

    An addressee who was read for certain is the company, or else a single exception.
    """
    parties = party_keys(case.fields, OPPOSITE[case.our_role])
    doubtful = {
        "addressee": not case.knows(f"{case.our_role}_name"),
        "payee": case.text("payee_name"),
        "iban_on_record": "iban" in case.listings and case.unrecorded_accounts,
    }
    return {f"{check}:{key}": check for check in doubtful if doubtful[check] for key in parties}
