"""Errors, by what happens next.

AlfredError
├── Refused          the input is at fault: never retried, and the cause reaches the user
│   ├── UsageError   the command line or the configuration is wrong
│   └── Unauthorized the database does not back the message: dead-lettered, and never answered
└── Unavailable      the database, broker, model or an API is down: waited out

Any other exception in a handler is a bug: it is retried a few times, then dead-lettered.
"""


class AlfredError(Exception):
    """Has a stable `code` for programs and a `message` for people. Neither holds a secret."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class Refused(AlfredError):
    pass


class UsageError(Refused):
    pass


class Unauthorized(Refused):
    pass


class Unavailable(AlfredError):
    pass
