"""File names that any API and any file system accepts."""

import re
import unicodedata

MAX_STEM = 100
_BARRED = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*+%#;\u200e\u200f\u202a-\u202e\u2066-\u2069\ufffd]+')
_SUFFIX = re.compile(r"\.(?=\d?[a-z])[a-z0-9]{1,5}$", re.IGNORECASE)
_EXACT = {
    "application/pdf": (".pdf",),
    "image/png": (".png",),
    "image/jpeg": (".jpg", ".jpeg"),
    "image/tiff": (".tif", ".tiff"),
    "image/gif": (".gif",),
    "image/webp": (".webp",),
    "image/bmp": (".bmp",),
}
_FAMILIES = {
    "application/xml": ".xml",
    "application/zip": ".zip",
    "message/rfc822": ".eml",
    "text/plain": ".txt",
}
"""Many formats share these signatures, so a name's own extension may be the better one."""
_EXACT_SUFFIXES = {suffix for suffixes in _EXACT.values() for suffix in suffixes}


def stem_of(name: str) -> str:
    """Return the name without its extension."""
    return _SUFFIX.sub("", name)


def clean_name(name: str, media_type: str) -> str:
    """Return the name without the characters that APIs bar, and with its content's extension."""
    stem = stem_of(name := unicodedata.normalize("NFC", name).strip())
    suffix = name[len(stem) :]
    if media_type in _EXACT and suffix.lower() not in _EXACT[media_type]:
        suffix = _EXACT[media_type][0]
    elif media_type in _FAMILIES and (not suffix or suffix.lower() in _EXACT_SUFFIXES):
        suffix = _FAMILIES[media_type]
    return (_BARRED.sub("_", stem)[:MAX_STEM].strip(" ._") or "document") + suffix
