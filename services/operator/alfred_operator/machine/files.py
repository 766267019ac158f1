"""Accounts for a request's files: several documents, and files that could not be used."""

from alfred_operator.machine.transition import Ending, Move
from alfred_operator.machine.unused import still_open
from alfred_shared.concepts import meaning_of
from alfred_shared.contracts.base_model import Error, Json, digest
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.files import FileReport, Piece
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.reserved_pointers import IGNORE, SPLIT
from alfred_shared.contracts.unused import unused_pointer, unused_question
from alfred_shared.doctypes import default_type
from alfred_shared.errors import Refused

SEVERAL = unused_pointer("files")
MAX_CHOICES = 20
_ID_PREFIX = 150
_SET_ASIDE = Error(
    code="set_aside",
    message="Set aside: the mail holds no price and no bill. Retry the run to take it up.",
)


def take_report(move: Move, report: FileReport) -> None:
    """Keep what the extractor found. Split at once where the request asked for that."""
    files = move.run.files
    if files.chosen:  # The files around the chosen document were not opened again.
        report = report.but(unused=tuple(dict.fromkeys((*files.report.unused, *report.unused))))
    move.run.files = files.but(report=report)
    if report.pieces and move.run.start.split and not (files.chosen or _key_of_one(move)):
        _split(move)


def is_to_unpack(move: Move) -> bool:
    """Return whether a mail or an archive is to be split, though no field is wanted of it."""
    packed = ("message/rfc822", "application/zip")
    return move.run.start.split and any(d.media_type in packed for d in move.run.documents)


def ask_about_files(move: Move) -> Ending | None:
    run, report = move.run, move.run.files.report
    is_idle = run.start.set_aside and not (report.is_business or report.unused)
    if is_idle and all(entry.detail != _SET_ASIDE.code for entry in run.audit):
        return Ending("rejected", _SET_ASIDE)
    unused = (
        unused_question(
            unused_pointer("files", file.name),
            file.name,
            f"{file.name} was not used. {file.reason} Go on without it, or reject the run.",
            file.name,
        )
        for file in report.unused
    )
    questions = (*_which(report.pieces), *still_open(move, unused))
    return Ending("needs_input", questions=questions) if questions else None


def _which(pieces: tuple[Piece, ...]) -> list[Question]:
    if not pieces:
        return []
    message = (
        f"The request holds {len(pieces)} documents, and a run books one. "
        "Start a run for each, or choose the one to book."
    )
    uses = [Candidate(value=SPLIT, label="Start a run for each")]
    uses += (
        Candidate(value=str(number), label=f"Only {piece.label}")
        for number, piece in enumerate(pieces[:MAX_CHOICES], 1)
    )
    question = unused_question(SEVERAL, "Several documents", message, len(pieces))
    first = Candidate(value=IGNORE, label="Only the first")
    return [question.but(candidates=(*uses, first))]


def choose_document(move: Move, value: Json) -> None:
    """Apply the answer to the question about several documents."""
    pieces = move.run.files.report.pieces
    if not pieces:
        raise Refused("bad_pointer", f"The run does not ask about {SEVERAL}.")
    numbers = {str(number): piece for number, piece in enumerate(pieces, 1)}
    if value == SPLIT and (key := _key_of_one(move)):
        message = f"{key} in the request's data fits one document only. Answer with its number."
        raise Refused("bad_value", message)
    if value == SPLIT:
        _split(move)
    elif piece := numbers.get("1" if value == IGNORE else str(value)):
        move.note("documents_left_out", f"{len(pieces) - 1}, all but {piece.label}")
        _keep(move, piece)
    else:
        message = f"Answer {SEVERAL} with {SPLIT}, {IGNORE} or a number up to {len(pieces)}."
        raise Refused("bad_value", message)


def _key_of_one(move: Move) -> str | None:
    """Return a key of the request's data that gives one document's number or total."""
    own = (default_type().number, default_type().amount)
    return next((key for key in move.run.start.data if meaning_of(key).concept in own), None)


def _split(move: Move) -> None:
    """Keep the first document, and start a run for each other. They are stored together."""
    run = move.run
    first, *others = run.files.report.pieces
    alone = run.start.but(
        operation=move.step.operation
        if run.chat is None
        else f"{move.route.api}:{move.route.name}",
        yes=run.start.yes and not run.start.conversation,
        split=False,
        set_aside=False,
    )
    for number, piece in enumerate(others, len(run.files.others)):
        request_id = f"{run.id[:_ID_PREFIX]}~{digest([run.id, number])[:12]}"
        move.starts[request_id] = alone.but(documents=piece.documents)
    run.files = run.files.but(others=(*run.files.others, *move.starts))
    move.note("split", f"{len(others) + 1} documents")
    _keep(move, first)


def _keep(move: Move, piece: Piece) -> None:
    files = move.run.files
    move.run.files = files.but(chosen=piece.documents, report=files.report.but(pieces=()))
    move.step.fields = None
