"""What is stored of a run.

`Run` and `Step` can be assigned to, because a transition works on its own shallow copy of them.
Their members are replaced, never changed in place.
"""

from decimal import Decimal

from pydantic import ConfigDict

from alfred_operator.machine.claims import OwnClaim
from alfred_operator.machine.coding_state import Coding
from alfred_operator.machine.run_files import RunFiles
from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Error, Json, Model
from alfred_shared.contracts.book_records import Listing
from alfred_shared.contracts.calls import Args, Candidate
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.fields import Document, Field
from alfred_shared.contracts.intents import IntentReading
from alfred_shared.contracts.mapping import Finding, Mapped, Question, Teaching
from alfred_shared.contracts.messages.base import ModelCall
from alfred_shared.contracts.messages.commands import AnyCommand, LearnLayout
from alfred_shared.contracts.messages.public import Attachment, AuditEntry, CallRecord, Status, Wait
from alfred_shared.contracts.messages.replies import ToolCall
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.contracts.routes import Route

NOT_WRITTEN = "not_written"
"""The error of a call that a person settled as not written."""
STEP_LIMIT, TOKEN_LIMIT = "step_limit", "token_limit"
"""The errors of a chat that a retry would only meet again."""


class Found(Model):
    """The state of a look-up for `value`."""

    value: str
    others: dict[str, str] = {}
    """The values of its further fields."""
    hit: Candidate | None = None
    candidates: tuple[Candidate, ...] = ()
    create: bool = False
    by_person: bool = False


class Attempt(Model):
    """A call that was released. Its record says `planned` until the executor reports."""

    command_id: str
    record: CallRecord
    checked: bool = False
    """The profile's `confirm` look-up has been tried."""
    proof: Json = None
    """The id that this look-up found."""
    optional: bool = False

    @property
    def troubled(self) -> bool:
        status = self.record.status
        return status == "outcome_unknown" or (status == "failed" and not self.optional)

    @property
    def dismissed(self) -> bool:
        return self.record.error is not None and self.record.error.code == NOT_WRITTEN


class Approval(Model):
    by: str
    plan_hash: str
    findings: tuple[Finding, ...] = ()
    """Those that the approver saw."""


class Step(Model):
    """One route from choice to outcome. A member that is None has not been worked out yet."""

    model_config = ConfigDict(frozen=False)

    operation: str | None = None
    args: Args | None = None
    tool_call: ToolCall | None = None
    choices: tuple[Candidate, ...] | None = None
    route: Route | None = None
    reading: IntentReading | None = None
    pinned: bool = False
    parties_blob: str | None = None
    """The listing for the extractor's hints. Empty if none could be made."""
    fields: dict[str, Field] | None = None
    issuer: KnownParty | None = None
    """The listed record that the document proves to be its issuer's."""
    lookups: dict[str, Found] = {}
    answers: dict[str, Json] = {}
    coding: Coding = Coding()
    rerouted: bool = False
    """Its fields were read for another route, from which the document's type sent it here."""
    resigned: bool = False
    """Its amounts have another sign than on the document."""
    paired: dict[str, str] = {}
    """The property that a person named for each unused key of the request."""
    typed: tuple[str, ...] = ()
    """The pointers of the fields and cells that a person corrected."""
    lines: str | None = None
    """What a person chose in place of the profile's `lines`."""
    item_codes: dict[str, dict[str, Json]] = {}
    """The codes that a person gave to each item before lines by tax rate took their place."""
    carried_codes: dict[str, dict[str, Json]] = {}
    """By a row's pointer: its line's codes, until a mapping shows which line that is."""
    ignored: tuple[str, ...] = ()
    """The pointers of the `unused` questions that a person answered with `IGNORE`."""
    corrected: bool = False
    answered_by: Actor | None = None
    mapped: dict[str, Mapped] | None = None
    findings: tuple[Finding, ...] | None = None
    teachings: tuple[Teaching, ...] = ()
    profile: tuple[str, str] | None = None
    """The tenant and a digest of the profile under which it was planned."""
    kept_fields: dict[str, Field] = {}
    """The fields that people had corrected when the document had to be read again."""
    original_amount: Decimal = Decimal(0)
    """The largest amount before anyone overruled the document or corrected the plan."""
    plan_hash: str | None = None
    approvals: tuple[Approval, ...] = ()
    approvals_needed: int = 1
    released: str | None = None
    """The hash of the plan whose calls may be sent."""
    content: str | None = None
    """Hash of the document inside its files."""
    claim: OwnClaim | None = None
    retried: str | None = None
    """The hash of the plan that had been released when the step was retried."""
    claims: tuple[str, ...] = ()
    """The keys that release 0.1.0 claimed."""
    topics: tuple[str, ...] = ()
    """What the open question about duplicates asks of."""
    verdicts: dict[str, str] = {}
    """A person's answers, by topic."""
    beside: bool = False
    """A person said that it is another document than one that looks like it."""
    behind: bool = False
    """It waits for another run's write of the same document, or against the same order."""
    order_claims: str = ""
    """Hash of the other claims on its order, as they were before it last read the books."""
    looked: Found | None = None
    """What the `confirm` look-up has just found of an earlier write."""
    listings: dict[str, Listing] = {}
    """What the books hold, by check, until the check is made."""
    attempts: dict[str, Attempt] = {}

    def approvers(self) -> list[str]:
        """Return who has approved the present plan."""
        return list(dict.fromkeys(a.by for a in self.approvals if a.plan_hash == self.plan_hash))

    def wrote(self) -> list[CallRecord]:
        records = (attempt.record for attempt in self.attempts.values())
        return [record for record in records if record.write and record.status == "succeeded"]

    def troubled(self) -> Attempt | None:
        """Return the call that failed or whose outcome is unknown. There is at most one."""
        return next((attempt for attempt in self.attempts.values() if attempt.troubled), None)


class Chat(Model):
    transcript: str = ""
    unsent: tuple[dict[str, Json], ...] = ()
    """Messages for the model's next turn."""
    turns: tuple[str, ...] = ()
    proposed: tuple[ToolCall, ...] = ()
    records: tuple[CallRecord, ...] = ()
    """The calls of the steps that are over."""
    earlier_documents: tuple[Document, ...] = ()
    """Those of an earlier message. They become the run's own once a call uses them."""


class Run(Model):
    model_config = ConfigDict(frozen=False)

    state_version: int = 1
    id: str
    correlation_id: str
    traceparent: str | None = None
    created_at: float
    actor: Actor
    start: Start
    content: str
    """Digest of `start`, which tells a repeat of the request from a reuse of its id."""
    attachments: tuple[Attachment, ...] = ()
    """Where the documents lie, until they have been fetched into `start`."""

    revision: int = 0
    status: Status = "running"
    step: Step | None = None
    chat: Chat | None = None
    files: RunFiles = RunFiles()

    issued: int = 0
    pending: AnyCommand | None = None
    lesson: LearnLayout | None = None
    """Published with this revision's command."""

    questions: tuple[Question, ...] = ()
    error: Error | None = None
    duplicate_of: str | None = None
    waiting: Wait | None = None
    asked: bool = False
    """It stopped for a person at least once."""
    audit: tuple[AuditEntry, ...] = ()
    model_calls: tuple[ModelCall, ...] = ()

    @property
    def documents(self) -> tuple[Document, ...]:
        """The files of the document that this run books."""
        return self.files.chosen or self.start.documents

    @property
    def resumable(self) -> bool:
        """Whether a half-written recipe waits to be resumed."""
        return self.status == "needs_input" and self.error is not None

    @property
    def retryable(self) -> bool:
        """Whether it ended unsuccessfully after a command. An invalid or purged run has none."""
        if self.chat and self.error and self.error.code in (STEP_LIMIT, TOKEN_LIMIT):
            return False
        # A chat that broke off after a write has succeeded, with an error.
        broke_off = self.status == "succeeded" and bool(self.chat and self.error)
        ended = self.status in ("failed", "cancelled", "rejected", "duplicate")
        return (ended or broke_off) and self.issued > 0
