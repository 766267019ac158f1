"""Works out a step's `Identity`: its document, its operation and its books."""

from alfred_operator.machine import call_pointers
from alfred_operator.machine.book_listings import order_key
from alfred_operator.machine.books import books_of
from alfred_operator.machine.claims import ATTACH, Identity
from alfred_operator.machine.document_facts import doctype_of, facts_of, purpose_of
from alfred_operator.machine.targets import documents_of, files_of
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.fields import MISSING, Document
from alfred_shared.contracts.mapping import DocumentSummary
from alfred_shared.contracts.routes import Route, RouteCall
from alfred_shared.doctypes import default_type, recorded_by
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fingerprint import fingerprint_of, short_hash, summary_of
from alfred_shared.text.terms import terms_of


def identity_of(move: Move) -> Identity | None:
    """Return the step's identity, or None if it books no document and may be repeated."""
    step, route = move.step, move.route
    main, doctype = call_pointers.main_call(route), booked_type(move)
    facts = facts_of(step) if has_number(move, doctype) or documents_of(move) else {}
    files = "+".join(sorted({document.sha256 for document in files_of_step(move)}))
    if not (facts or files):
        return None
    contents = tuple(filter(None, (files, step.content)))
    record = next(iter(issuer_records(move, doctype)), "")
    path = (step.mapped or {}).get(call_pointers.prefix(route, main, "path"))
    effects = sorted({_effect(call) for call in booking_calls(route)})
    if step.args and step.args.path:
        effects = [ATTACH + short_hash([route.name, step.args.path])]
    firsts = [teaching for teaching in step.teachings if teaching.is_first]
    return Identity(
        document=fingerprint_of(facts, doctype, contents, record),
        books=books_of(route.api, move.target, move.profile),
        operation=short_hash([main.endpoint.method, main.endpoint.path, path and path.body]),
        effects=tuple(effects),
        order=order_key(move),
        new_supplier=tuple(short_hash(["supplier", route.api, each.key]) for each in firsts),
        accounts=tuple(short_hash(one) for each in firsts[:1] for one in each.value.split(",")),
    )


def summary(move: Move) -> DocumentSummary:
    return summary_of(facts_of(move.step), booked_type(move)).but(run=move.run.id)


def booked_type(move: Move) -> DocumentType:
    """Return the document's type, unless the operation knows its documents by another number.

    A person may book an invoice that was taken for an order.
    """
    read, facts = doctype_of(move.step), facts_of(move.step)
    recorded = recorded_by(purpose_of(move), by_summary=False)
    expected = recorded[0] if len(recorded) == 1 else default_type()
    return read if read.number == expected.number or expected.number not in facts else expected


def booking_calls(route: Route) -> list[RouteCall]:
    """Return the writes that book the document: not the uploads beside them."""
    writes = [call for call in route.calls if call.write]
    return [call for call in writes if call.file is None] or writes or list(route.calls)


def files_of_step(move: Move) -> list[Document]:
    """Return the files that the step reads or sends."""
    sent = (document for call in move.route.calls for document in files_of(move, call).values())
    return list(documents_of(move) or sent)


def has_number(move: Move, doctype: DocumentType) -> bool:
    """Return whether the step books a numbered document. A call may only mention one."""
    facts = facts_of(move.step)
    creates = doctype.date in facts and "path" not in call_pointers.main_call(move.route).schemas
    return bool(facts.get(doctype.number, MISSING).value and (documents_of(move) or creates))


def issuer_records(move: Move, doctype: DocumentType) -> list[str]:
    """Return each record that a look-up found for the issuer, as `look-up:id`."""
    lookups = move.profile.lookups
    return [
        f"{name}:{found.hit.value}"
        for name, found in move.step.lookups.items()
        if found.hit and name in lookups and lookups[name].field.startswith(f"{doctype.issuer}_")
    ]


def _effect(call: RouteCall) -> str:
    resource = call.endpoint.path.rstrip("/").rpartition("/")[2] or call.endpoint.operation_id
    return "pay" if "payment" in terms_of(resource) else "record"
