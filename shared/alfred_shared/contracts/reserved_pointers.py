"""The pointers and values of questions and answers that name no property of a request's body."""

OPERATION = "/@operation"
FIELDS = "/@fields"
LOOKUP = "/@lookup"
LINES = "/@lines"
DUPLICATE = "/@duplicate"
UNUSED = "/@unused"
TAX = "/@tax/"
"""A combination's key follows, in the pointer of the question for its tax code."""

CREATE = "@create"
"""The answer that has a look-up's record created."""
IGNORE = "@ignore"
"""The answer that lets the call go without a part of the request."""
SPLIT = "@split"
"""The answer that gives each of several documents a run of its own."""


def part_prefix(part: str) -> str:
    """Return the pointer to a part of the main call, such as `/@query`."""
    return "" if part == "body" else f"/@{part}"
