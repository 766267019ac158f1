"""JSON lines on stderr. Log with `structlog.get_logger()`, and never a document's text."""

import logging
import sys
import traceback
from pathlib import Path

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from alfred_shared.config.settings import Settings
from alfred_shared.errors import AlfredError
from alfred_shared.telemetry.tracing import current_ids

_FRAMES = 6


def configure_logging(settings: Settings) -> None:
    steps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _add_ids,
        _locate_error,
    ]
    render = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*steps, render],
        wrapper_class=structlog.make_filtering_bound_logger(settings.log_level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=render, foreign_pre_chain=[structlog.stdlib.add_logger_name, *steps]
        )
    )
    # Below warning, libraries log URLs and bodies, which may hold secrets or a document's text.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # It reports every retry of an outage, many a second. The bus reports the outage itself.
    quiet = logging.WARNING if settings.log_level == "debug" else logging.CRITICAL
    logging.getLogger("aiokafka").setLevel(quiet)


def _add_ids(_logger: WrappedLogger, _level: str, event: EventDict) -> EventDict:
    return {**current_ids(), **event}


def _locate_error(_logger: WrappedLogger, _level: str, event: EventDict) -> EventDict:
    """Log an exception's class and stack frames, but not its message, which may quote the input."""
    info = event.pop("exc_info", None)
    error = sys.exception() if info is True else info[1] if isinstance(info, tuple) else info
    if isinstance(error, BaseException):
        frames = traceback.extract_tb(error.__traceback__)[-_FRAMES:]
        event["error"] = error.code if isinstance(error, AlfredError) else type(error).__name__
        event["at"] = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames]
    return event
