"""Looks in the books for a document that Alfred did not write there, such as one typed in."""

from collections.abc import Iterator

from alfred_operator.machine.book_listings import checks_of, take_listings
from alfred_operator.machine.claiming import hash_of
from alfred_operator.machine.claims import Identity
from alfred_operator.machine.duplicate_questions import ANOTHER, SAME, ask_if_in_books, describe
from alfred_operator.machine.identity import booked_type, booking_calls, identity_of, issuer_records
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.book_records import BookRecord, Listing
from alfred_shared.contracts.mapping import DocumentSummary, Finding
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.doctypes.trade.fingerprint import (
    Fingerprint,
    fingerprint_of,
    likeness,
    short_hash,
    summary_of,
)
from alfred_shared.doctypes.trade.recorded import fields_of_record

CHECK = "booked"


def already_booked(move: Move) -> LookUp | Ending | None:
    """Return how the step goes on, unless the books are known not to hold its document."""
    step = move.step
    if not (checks_of(move).booked and _is_due(move) and (identity := identity_of(move))):
        return None
    taken = take_listings(move, [CHECK])
    if isinstance(taken, LookUp):
        return taken
    _note_problem(move, taken[CHECK].problem)
    suspects: dict[str, DocumentSummary] = {}
    for record, theirs, shown in _documents(move, taken[CHECK]):
        found = likeness(identity.document, theirs)
        if found == "new" or _was_told_apart(move, identity, theirs):
            continue
        topic = short_hash([CHECK, record.id, hash_of(identity)])
        verdict = step.verdicts.get(topic)
        if found == "same" or verdict == SAME:
            message = f"The books already hold {describe(shown)}, as record {record.id}."
            return Ending("duplicate", Error(code="duplicate", message=message))
        if verdict is None:
            suspects[topic] = shown
        else:
            step.beside = True
    return ask_if_in_books(move, suspects) if suspects else None


def _is_due(move: Move) -> bool:
    """Return whether the plan is about to be released, and nothing in the books can be its own."""
    step = move.step
    sent = any(call.name in step.attempts for call in booking_calls(move.route))
    may_have_arrived = step.claim is not None and step.claim.state == "dismissed"
    released = step.released == step.plan_hash
    return not (move.run.start.force or released or sent or may_have_arrived)


def _documents(
    move: Move, listing: Listing
) -> Iterator[tuple[BookRecord, Fingerprint, DocumentSummary]]:
    doctype, check = booked_type(move), checks_of(move).booked
    assert check is not None
    issuer = next(iter(issuer_records(move, doctype)), "")
    name, _, own_id = issuer.partition(":")
    all_theirs = name in move.profile.lookups[check.lookup].depends_on
    # One with neither a number nor a total, such as an empty draft, would be like any document.
    for record in (each for each in listing.records if each.name or each.total is not None):
        is_theirs = all_theirs or record.supplier == own_id != ""
        fields = fields_of_record(record.but(supplier="") if is_theirs else record, doctype)
        fingerprint = fingerprint_of(fields, doctype, record=issuer if is_theirs else "")
        yield record, fingerprint, summary_of(fields, doctype).but(state="in_books")


def _was_told_apart(move: Move, own: Identity, theirs: Fingerprint) -> bool:
    """Return whether a person was already asked about the run that wrote this record."""
    return any(
        claim.identity
        and claim.state == "written"
        and move.step.verdicts.get(short_hash([claim.id, hash_of(own)])) == ANOTHER
        and likeness(claim.identity.document, theirs) == "same"
        for claim in move.world.claims
    )


def _note_problem(move: Move, problem: str) -> None:
    step = move.step
    findings = tuple(finding for finding in step.findings or () if finding.check != CHECK)
    if problem:
        message = f"Whether the books already hold this document is not known. {problem}."
        findings = (*findings, Finding(check=CHECK, message=message))
        # The cause may be worded anew at each try, so an approval covers any.
        step.approvals = tuple(
            a for a in step.approvals if any(seen.check == CHECK for seen in a.findings)
        )
    if findings or step.findings:
        step.findings = findings
