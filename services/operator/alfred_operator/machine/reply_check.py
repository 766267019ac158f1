"""Compares what the API says it has booked with the document."""

from alfred_operator.machine import call_pointers
from alfred_operator.machine.document_facts import facts_of
from alfred_operator.machine.identity import booked_type
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.messages.public import CallRecord
from alfred_shared.doctypes.trade.recorded import reply_findings
from alfred_shared.doctypes.trade.sent import books_an_amount

REPLY_DIFFERS = "reply_differs"


def check_reply(move: Move, record: CallRecord) -> Ending | None:
    """Note a finding for each fact that the reply shows otherwise, and stop once for it."""
    step = move.step
    booking = step.attempts.get(call_pointers.main_call(move.route).name)
    if not (step.claim and booking and record.reply and record.status == "succeeded"):
        return None
    sent = booking.record.decisions
    if not (books_an_amount(sent) and _shows(record, booking.record)):
        return None
    found = reply_findings(record.reply.body, facts_of(step), booked_type(move), sent)
    known = {(finding.check, finding.fields) for finding in step.findings or ()}
    new = [finding for finding in found if (finding.check, finding.fields) not in known]
    if not new:
        return None
    step.findings = (*(step.findings or ()), *new)
    message = " ".join([f"{booking.record.name} was written.", *(each.message for each in new)])
    return Ending("needs_input", Error(code=REPLY_DIFFERS, message=message))


def _shows(record: CallRecord, booking: CallRecord) -> bool:
    """Return whether the call is the booking itself, or reads back the record that it made."""
    if record.name == booking.name:
        return booking.write
    links = (str(d.value) for d in record.decisions if d.source == "reply")
    by_its_id = any(link.startswith(f"{{{{{booking.name}/") for link in links)
    return not record.write and by_its_id and record.path.rstrip("/").endswith("}")
