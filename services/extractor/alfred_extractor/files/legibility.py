"""Detects a PDF text layer that is garbled, so that the page needs OCR."""

import re
from collections.abc import Sequence

_UNMAPPED = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_ASCII_LETTER = re.compile(r"[a-z]")
_ACCENTED = re.compile(r"[\u00c0-\u036f]")
_COMMONEST = re.compile(r"[etaoinsr]")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_RULE = re.compile(r"([-_.=*·…─])\1{2,}")

MAX_UNMAPPED_SHARE = 0.05
MIN_ALPHANUMERIC_SHARE = 0.5
MIN_COMMONEST_SHARE = 0.42
"""Eight letters make up half to two thirds of European text, and a third of scrambled text."""
MIN_LETTERS_TO_JUDGE = 40


def is_legible(words: Sequence[str]) -> bool:
    # A lone unmapped glyph is a bullet or an icon.
    text = _RULE.sub("", "".join([word for word in words if len(word) > 1])).lower()
    if len(_UNMAPPED.findall(text)) > MAX_UNMAPPED_SHARE * len(text):
        return False
    if len(text) < MIN_LETTERS_TO_JUDGE:
        return True
    if len(_ALPHANUMERIC.findall(text)) < MIN_ALPHANUMERIC_SHARE * len(text):
        return False
    letters = len(_ASCII_LETTER.findall(text))
    if len(_ACCENTED.findall(text)) > max(letters, MIN_LETTERS_TO_JUDGE):
        return False
    if letters < MIN_LETTERS_TO_JUDGE:
        return True
    return len(_COMMONEST.findall(text)) >= MIN_COMMONEST_SHARE * letters
