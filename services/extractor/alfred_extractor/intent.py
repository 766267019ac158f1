"""An intent as a page, from which an LLM may read what the operator could not."""

import re
from collections.abc import Sequence

from alfred_extractor.files.plain_text import text_page
from alfred_extractor.files.rotation import OrientedPage
from alfred_extractor.workers.protocol import PromptPages, ReadResult
from alfred_shared.contracts.fields import MISSING, WantedField


def read_intent(text: str, wanted: Sequence[WantedField]) -> ReadResult:
    """Return a reading in which every field is still open."""
    line = " ".join(re.sub(r"[\x00-\x1f]", " ", text).split())
    evidence = PromptPages(
        [OrientedPage(text_page(line.encode(errors="replace"), 1))], [], is_intent=True
    )
    return ReadResult(
        {field.name: MISSING for field in wanted}, list(wanted), list(wanted), evidence
    )
