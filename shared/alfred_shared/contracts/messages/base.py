"""What every message has. Commands are named in the imperative, replies in the past tense."""

from enum import StrEnum
from typing import Any, ClassVar

from alfred_shared.contracts.base_model import Model


class Topic(StrEnum):
    REQUESTS = "alfred.requests"
    DOCUMENTS = "alfred.documents"
    DECISIONS = "alfred.decisions"
    PLAN = "alfred.plan"
    EXTRACT = "alfred.extract"
    SCANS = "alfred.scans"
    MAP = "alfred.map"
    REVIEW = "alfred.review"
    EXECUTE = "alfred.execute"
    REPLIES = "alfred.replies"
    RESULTS = "alfred.results"
    PROGRESS = "alfred.progress"
    DEAD_LETTERS = "alfred.dead-letters"


class Message(Model):
    """Published on its class's topic, keyed by `request_id`, which is the run's id."""

    topic: ClassVar[Topic]

    schema_version: int = 1
    request_id: str
    correlation_id: str


class ModelCall(Model):
    """One entry of the run log."""

    purpose: str
    model: str
    prompt: str = ""
    answer: str = ""
    seconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None


class Command(Message):
    """Asks for one reply with the same `command_id`. It may be delivered more than once."""

    command_id: str

    def ids(self) -> dict[str, Any]:
        """Return the ids that a reply repeats, for `Reply(**command.ids(), ...)`."""
        return {
            "request_id": self.request_id,
            "correlation_id": self.correlation_id,
            "command_id": self.command_id,
        }


class Reply(Message):
    topic = Topic.REPLIES

    command_id: str
    model_calls: tuple[ModelCall, ...] = ()
