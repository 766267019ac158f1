"""Reads pages that are drawn as text."""

from alfred_extractor.layout.reader import read_fields
from evals.training.sketches import sketch, wanted

__all__ = ["read", "read_one", "sketch", "wanted"]


def read(text, *names, locale=None, **how):
    return read_fields(sketch(text, **how), wanted(*names), locale)


def read_one(text, name, **how):
    return next(iter(read(text, name, **how).values()))
