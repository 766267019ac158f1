"""Company names: their legal forms, and when two names mean one company."""

import re
from itertools import chain
from typing import NamedTuple

from alfred_shared.text.normalise import compact, plain

# The spellings of one form are separated by commas, and the first is the canonical one.
_LEGAL_FORMS = """
    g.m.b.h, m.b.h, ges.m.b.h, gesellschaft mit beschraenkter haftung; ggmbh; kgaa; ohg; gbr; se
    a.g, aktiengesellschaft; kg, kommanditgesellschaft; ug, ug haftungsbeschraenkt; eg; e.v
    e.k, e.kfm, e.kfr; partg; partg mbb, partmbb
    ltd, limited; l.l.c, limited liability company; l.l.p; p.l.c, public limited company
    inc, incorporated; corp, corporation; co, company; pte
    pty; pvt; pty ltd, proprietary limited; pvt ltd, private limited
    s.a, societe anonyme, sociedad anonima; s.a.r.l; s.a.s; s.a.s.u; eurl; snc; scop; sprl; bvba
    selarl; selas; s.l.p
    b.v; n.v; v.o.f; s.r.l; s.p.a; s.l, sociedad limitada; s.l.u; ltda; lda
    s.r.o, spol s r.o; a.s, a/s; aps; a.b; oy; oyj; kft; zrt; d.o.o
    sp z o.o, z o.o, społka z o.o
    s.r.l.s; s.c.a.r.l; s.a.u; s.l.l; s coop; sp j, społka jawna; sp k, społka komandytowa
    bhd, berhad; sdn bhd, sendirian berhad, s/b, sb
"""
_SPELLINGS = [form.strip().split(", ") for form in re.split(r"[;\n]", _LEGAL_FORMS.strip())]
_CANONICAL = {compact(each): plain(form[0]) for form in _SPELLINGS for each in form}
_LONGEST_FORM = 5
CONJUNCTIONS = frozenset({"and", "und", "et"})
_ALSO_WORDS = frozenset({"a.s", "a.b", "s.l"})
"""In running text, these are legal forms only with their dots."""
_LEGACY_FORM = re.compile(
    r"( (gmbh|mbh|ag|kg|kgaa|ohg|gbr|ug|haftungsbeschraenkt|ek|eg|ev|se|co|und|and|ltd|limited|llc"
    r"|llp|inc|corp|corporation|plc|sa|sas|sasu|sarl|eurl|srl|spa|bv|nv|vof|ab|oy))+$"
)


def _printed(spelling: str) -> str:
    dot = r"\." if spelling in _ALSO_WORDS else r"(?:\. ?)?"
    return spelling.replace(".", dot).replace(" ", r"\W*")


LEGAL_FORM_PATTERN = r"\b(?:{})\b".format(
    "|".join(map(_printed, sorted(chain(*_SPELLINGS), key=len, reverse=True)))
)
"""A regular expression that finds a legal form in folded running text."""


class Company(NamedTuple):
    core: str
    """The letters and digits of the name, without its legal form and without "and"."""
    form: str
    """The canonical legal form, such as `gmbh co kg`. Empty if the name has none."""


def parse_company(name: str) -> Company:
    """Split a name into its core and the legal forms at its end. One word always stays."""
    words = plain(name).split()
    words[1:] = [word for word in words[1:] if word not in CONJUNCTIONS]
    forms: list[str] = []
    while starts := [
        start
        for start in range(max(1, len(words) - _LONGEST_FORM), len(words))
        if "".join(words[start:]) in _CANONICAL
    ]:
        forms.insert(0, _CANONICAL["".join(words[starts[0] :])])
        del words[starts[0] :]
    return Company("".join(words), " ".join(forms))


def company_key(name: str) -> str:
    """Return the core, which is the same for `Müller & Co. KG` and `MUELLER`."""
    return parse_company(name).core


def same_company(first: str, second: str) -> bool:
    """Return whether the cores are equal, and the legal forms too if both names have one."""
    a, b = parse_company(first), parse_company(second)
    return a.core == b.core != "" and (a.form == b.form or not a.form or not b.form)


def names_company(text: str, company: str) -> bool:
    """Return whether the text has the company's core, or its whole name beside other words."""
    return company_key(text) == company_key(company) or f" {plain(company)} " in f" {plain(text)} "


def legacy_company_key(name: str) -> str:
    """Return the key under which earlier releases stored a supplier. It must not change."""
    return _LEGACY_FORM.sub("", plain(name)).replace(" ", "")


def stored_name_keys(name: str) -> list[str]:
    """Return the keys under which claims and memories about a company are stored and found."""
    return [f"name:{key}" for key in dict.fromkeys((legacy_company_key(name), company_key(name)))]
