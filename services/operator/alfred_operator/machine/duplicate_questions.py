"""The questions that show a document beside earlier ones, and their answers."""

from collections.abc import Mapping
from itertools import islice

from alfred_operator.machine.claims import Claim, Identity
from alfred_operator.machine.identity import summary
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import DocumentSummary, Question
from alfred_shared.contracts.reserved_pointers import DUPLICATE
from alfred_shared.doctypes.trade.fingerprint import equal_facts
from alfred_shared.errors import Refused

SAME, ANOTHER = "same", "another"
MAX_SHOWN = 5

_DID = {
    "written": "booked",
    "waiting": "waits for a person after sending",
    "sending": "is sending",
    "partial": "wrote part of",
    "dismissed": "may have written",
}


def ask_if_same(move: Move, own: Identity, suspects: Mapping[str, Claim]) -> Ending:
    """Ask whether the document is one of the suspects, which are keyed by topic."""
    shown = dict(islice(suspects.items(), MAX_SHOWN))
    first, *more = shown.values()
    message = (
        f"Is this the same document? Run {first.run} {_DID[first.state]} "
        f"{describe(_shown(move, own, first))}. This is {describe(summary(move))}."
    )
    if first.summary is None:
        message += " That run's details are purged, so only what agrees with this one is shown."
    if first.identity and first.identity.books != own.books:
        message += " Its profile was different, and may have led to other books."
    if first.identity and first.identity.operation != own.operation:
        message += " It used another operation or record."
    labels = {ANOTHER: "It is another invoice", SAME: "It is the same"}
    for place, claim in enumerate(more, 2):
        about = describe(_shown(move, own, claim))
        labels[f"{SAME}-{place}"] = f"It is the same as in run {claim.run}: {about}"
    return _ask(move, own, message, labels, shown)


def ask_if_in_books(move: Move, suspects: Mapping[str, DocumentSummary]) -> Ending:
    """Ask whether the document is one of the API's own records, which are keyed by topic."""
    shown = dict(islice(suspects.items(), MAX_SHOWN))
    first, *more = shown.values()
    message = (
        f"Is this the same document? The books hold {describe(first)}. "
        f"This is {describe(summary(move))}."
    )
    labels = {ANOTHER: "It is another invoice", SAME: "It is the same"}
    for place, record in enumerate(more, 2):
        labels[f"{SAME}-{place}"] = f"It is the same as {describe(record)}"
    return _ask_beside(move, message, labels, shown)


def ask_if_written(move: Move, own: Identity, topic: str, earlier: Claim) -> Ending:
    cause = (
        "wrote only part of its plan for this document"
        if earlier.state == "partial"
        else "sent this document and was settled as not written, but an API can commit late"
    )
    message = f"Run {earlier.run} {cause}. Alfred cannot know whether the API has it: look there."
    labels = {ANOTHER: "It is not in the API: send it", SAME: "It is in the API"}
    return _ask(move, own, message, labels, {topic: earlier})


def ask_to_wait(move: Move, own: Identity, first: Claim, message: str = "") -> Ending:
    """Wait for a run that is in flight. Any answer only makes the step read the claims again."""
    message = message or (
        f"Run {first.run} is still sending this document, so it is not booked yet. "
        "This run is a duplicate if that one succeeds, and goes on if it fails."
    )
    return _ask(move, own, message, {SAME: "Check again"}, {"": first})


def take_answer(move: Move, value: Json) -> None:
    """Store the verdict: `another` clears every document asked about, any other names one."""
    step = move.step
    asked = [q for q in move.run.questions if q.pointer == DUPLICATE]
    if not asked:
        raise Refused("bad_pointer", "This run has not asked whether it is a duplicate.")
    if value not in (offered := [candidate.value for candidate in asked[0].candidates]):
        raise Refused("bad_value", f"Answer {asked[0].pointer} with {' or '.join(offered)}.")
    if value == ANOTHER:
        step.verdicts = step.verdicts | dict.fromkeys(step.topics, ANOTHER)
    else:
        sames = [each for each in offered if each != ANOTHER]
        step.verdicts = step.verdicts | {step.topics[sames.index(value)]: SAME}


def _ask(
    move: Move, own: Identity, message: str, labels: dict[str, str], about: Mapping[str, Claim]
) -> Ending:
    shown = {topic: _shown(move, own, claim) for topic, claim in about.items()}
    return _ask_beside(move, message, labels, shown)


def _ask_beside(
    move: Move, message: str, labels: dict[str, str], about: Mapping[str, DocumentSummary]
) -> Ending:
    # Without a plan, `approve` cannot pass the question.
    move.step.topics, move.step.plan_hash = tuple(about), None
    question = Question(
        pointer=DUPLICATE,
        reason="choice",
        message=message,
        label="Possible duplicate",
        type="choice",
        candidates=tuple(Candidate(value=value, label=label) for value, label in labels.items()),
        compared=(summary(move), *about.values()),
    )
    return Ending("needs_input", questions=(question,))


def _shown(move: Move, own: Identity, claim: Claim) -> DocumentSummary:
    """Return the claim's summary or, after a purge, the facts that its hashes prove equal."""
    equal = equal_facts(own.document, claim.identity.document) if claim.identity else set()
    facts = claim.summary or DocumentSummary(**summary(move).model_dump(include=equal))
    return facts.but(run=claim.run, state=claim.state)


def describe(facts: DocumentSummary) -> str:
    parts = (
        facts.number and f"number {facts.number}",
        facts.supplier and f"from {facts.supplier}",
        facts.date and f"of {facts.date}",
        facts.total and f"for {facts.total} {facts.currency or ''}".strip(),
    )
    return " ".join(filter(None, parts)) or "a document with this file or number"
