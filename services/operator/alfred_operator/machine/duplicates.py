"""Decides from the claims of other runs whether a step is a duplicate, a question, or new."""

from alfred_operator.machine import duplicate_questions as questions
from alfred_operator.machine.claiming import hash_of, take_claim
from alfred_operator.machine.claims import Claim, Identity, compare
from alfred_operator.machine.confirming import confirmation, confirming_lookup
from alfred_operator.machine.document_facts import facts_of
from alfred_operator.machine.identity import booking_calls, identity_of
from alfred_operator.machine.legacy_claims import legacy_keys, legacy_likeness
from alfred_operator.machine.plan import Planned, record_of
from alfred_operator.machine.repeats import refuse_repeat, request_identity
from alfred_operator.machine.state import Attempt, Found
from alfred_operator.machine.targets import documents_of
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.doctypes.trade.fingerprint import index_keys, short_hash

_ORDER = ("written", "waiting", "sending", "partial", "dismissed")


class DuplicateCheck:
    """The check before one write: `stop` comes before the approval, and `claim` after it."""

    def __init__(self, move: Move) -> None:
        self._move = move
        step = move.step
        self._looked, step.looked = step.looked, None
        self._look_up: str | None = None
        step.behind = False
        own = step.claim
        identity = None if own and own.state == "written" else identity_of(move)
        held = own and identity and own.state != "dismissed" and own.identity == hash_of(identity)
        self._identity = None if held else identity
        unclaimed = identity is None and (own is None or own.state == "dismissed")
        self._may_repeat = unclaimed and bool(move.run.start.conversation)
        self._request: Identity | None = None
        self._same: list[Claim] = []
        self._suspects: dict[str, Claim] = {}
        if self._identity and (not move.run.start.force or (own and own.state == "dismissed")):
            self._sort_claims(self._identity)

    def already_booked(self) -> Ending | None:
        """Return `duplicate` if another run has certainly written the document."""
        first = self._same[0] if self._same else None
        if first and first.state == "written" and not self._is_own(first):
            return self._duplicate(first, "has already booked this document.")
        return None

    def stop(self, plan: list[Planned]) -> Ending | None:
        """Return how the step ends or waits, unless no claim stands in its way."""
        move, identity = self._move, self._identity
        if self._may_repeat:
            self._request = request_identity(move, plan)
            return refuse_repeat(move, self._request)
        if identity is None:
            return None
        first = self._same[0] if self._same else None
        if booked := self.already_booked():
            return booked
        if first and first.state == "written":
            return self._arrived(first, plan)  # Another run has found its write in the API.
        if first and first.state == "waiting":
            said = "has sent this document and waits for a person. It may not be booked yet."
            return self._duplicate(first, said)
        if first and first.state == "sending":
            move.behind, move.step.behind = first, True
            return questions.ask_to_wait(move, identity, first)
        if self._suspects:
            return questions.ask_if_same(move, identity, self._suspects)
        return self._rule_out_earlier_writes(identity, plan)

    def claim(self) -> LookUp | None:
        """Take the claim. If an earlier write may have arrived late, first look in the API."""
        if self._identity and self._look_up:
            return confirmation(self._move, self._look_up)
        if identity := self._identity or self._request:
            take_claim(self._move, identity)
        return None

    def _rule_out_earlier_writes(self, identity: Identity, plan: list[Planned]) -> Ending | None:
        """Settle each write that may be in the API by a person's word or, later, by a look-up."""
        move = self._move
        operation = booking_calls(move.route)[0].endpoint.operation_id
        beside = move.step.beside or move.run.start.force
        confirm = None if beside else confirming_lookup(move, operation)
        for earlier in self._same:
            topic = short_hash([earlier.id, earlier.since])
            verdict = move.step.verdicts.get(topic)
            if verdict is None and earlier.state == "dismissed" and confirm:
                if self._looked is None:
                    self._look_up = confirm
                    continue
                verdict = _verdict(self._looked)
            if verdict is None:
                return questions.ask_if_written(move, identity, topic, earlier)
            if verdict == questions.SAME:
                return self._arrived(earlier, plan)
        return None

    def _sort_claims(self, identity: Identity) -> None:
        move, step = self._move, self._move.step
        old_keys, as_read = legacy_keys(move), _is_as_read(move)
        move.searched |= index_keys(identity.document)[1]
        move.searched_legacy |= {key for keys in old_keys for key in keys.files | keys.numbers}
        for claim in sorted(move.world.claims, key=lambda c: (_ORDER.index(c.state), c.since)):
            if self._is_own(claim):
                found = "same" if claim.state in ("dismissed", "written") else "new"
            elif move.run.start.force:
                continue  # It overrules other runs, but not a write of its own that came late.
            elif claim.identity:
                found = compare(identity, claim.identity, move.world.profiles, as_read=as_read)
            else:
                found = legacy_likeness(move, identity, old_keys, claim)
            # An answer holds for the two documents as they were when it was given.
            topic = short_hash([claim.id, hash_of(identity)])
            verdict = step.verdicts.get(topic)
            if found == "same" or (found == "suspect" and verdict == questions.SAME):
                self._same.append(claim)
            elif found == "suspect" and verdict is None:
                self._suspects[topic] = claim
            elif found == "suspect":
                step.beside = True

    def _arrived(self, earlier: Claim, plan: list[Planned]) -> Ending | None:
        """Record that the API has the earlier write. If it was this step's own, go on from it."""
        move, step = self._move, self._move.step
        move.restated[earlier.id] = "written"
        if step.claim is None or not self._is_own(earlier):
            return self._duplicate(earlier, "sent this document, and the API has it after all.")
        name = booking_calls(move.route)[0].name
        record = record_of(move, next(p for p in plan if p.name == name)).but(status="succeeded")
        proof = self._looked.hit.value if self._looked and self._looked.hit else None
        attempt = Attempt(command_id="", record=record, checked=True, proof=proof)
        step.attempts = {**step.attempts, name: attempt}
        step.claim, self._identity = step.claim.but(state="written"), None
        move.note("settled", f"{name} was written after all")
        return None

    def _is_own(self, claim: Claim) -> bool:
        own = self._move.step.claim
        return own is not None and own.id == claim.id

    def _duplicate(self, earlier: Claim, said: str) -> Ending:
        self._move.run.duplicate_of = earlier.run
        return Ending("duplicate", Error(code="duplicate", message=f"Run {earlier.run} {said}"))


def booked_before(move: Move) -> Ending | None:
    """Return `duplicate` for a resent document, so that nobody answers its questions again."""
    step = move.step
    is_new_write = any(call.write for call in move.route.calls) and not step.attempts
    if not (is_new_write and _is_as_read(move)) or step.claim or move.run.start.dry_run:
        return None
    return DuplicateCheck(move).already_booked()


def _is_as_read(move: Move) -> bool:
    """Return whether the documents alone say what the step books."""
    step = move.step
    given = step.typed or step.answers or step.args or move.run.start.data
    said = any(fact.stage in ("person", "request") for fact in facts_of(step).values())
    return bool(documents_of(move)) and not (given or said)


def _verdict(found: Found) -> str | None:
    """Return what a `confirm` look-up shows. Several records of that name leave it open."""
    if found.hit:
        return questions.SAME
    return None if any(c.label == found.value for c in found.candidates) else questions.ANOTHER
