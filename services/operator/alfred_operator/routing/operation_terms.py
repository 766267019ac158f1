"""Turns an operation's path, title and other texts into search terms."""

import re
from dataclasses import dataclass
from itertools import chain

from alfred_operator.catalog import OperationSummary
from alfred_operator.routing.paths import segments_of
from alfred_shared.text.lexicon import SearchTerm, search_terms

SearchTerms = tuple[SearchTerm, ...]

CREATING = frozenset(
    {"book", "register", "generate", "place", "schedule", "start", "report", "order", "upload"}
)
"""Verbs that any create operation satisfies, unlike "pay" or "send"."""

_MAX_TITLE = 110
_MAX_DESCRIPTION = 320
_MAX_NAMES = 60
_MARKUP = re.compile(r"<[^<>]*>|\]\([^()]*\)|https?://\S+")
_SENTENCE_END = re.compile(r"[.!?:]\s|\n\n")
_PADDING = frozenset({"list", "detail", "information", "info", "new", "retrieve", "get"})
_NAME_FILTER = re.compile(
    r"name|search|such|query|filter|where|term|mail|customer|contact|supplier|vendor|^q$", re.I
)
_TITLE_TERMS, _OPENING_TERMS = 6, 3
_ACT_AS_KIND = 0.75
_METHODS = ("post", "put")
_KINDS = ("read", "create", "update", "delete")


@dataclass(frozen=True)
class OperationView:
    operation: OperationSummary
    kinds: dict[str, float]
    """How far it reads, creates, updates, deletes, or acts in a way that `verbs` names."""
    verbs: SearchTerms
    head: SearchTerms
    """The path's last name."""
    qualifiers: SearchTerms
    """The names between the last parent and the head."""
    parents: tuple[SearchTerms, ...]
    """The records that it works inside, each of which takes an id."""
    areas: SearchTerms
    """The names before its parents, as `phone` is in `/phone/users/{id}/calls`."""
    item: bool
    """The path ends with an id."""
    placeholders: SearchTerms
    title: SearchTerms
    labels: SearchTerms
    """From its id, its tags and its path's placeholders."""
    fields: SearchTerms
    description: SearchTerms

    @property
    def needs(self) -> tuple[SearchTerms, ...]:
        """The records whose ids it takes."""
        return (*self.parents, self.head) if self.item else self.parents

    @property
    def plural(self) -> bool:
        return _is_plural(self.operation.path)

    @property
    def filters_by_name(self) -> bool:
        return any(_NAME_FILTER.search(name) for name in self.operation.parameters)

    @property
    def searches(self) -> bool:
        named = chain(self.head, self.qualifiers, self.verbs)
        return "read" in self.kinds and any("search" in term.concepts for term in named)


def view_of(operation: OperationSummary) -> OperationView:
    description = _MARKUP.sub(" ", operation.description[:_MAX_DESCRIPTION]).strip()
    sentence = _SENTENCE_END.split(operation.summary.strip() or description, maxsplit=1)[0]
    identifier = search_terms(operation.id.rpartition("/")[2])
    opening = search_terms(sentence[:_MAX_TITLE])
    # A description may open with a remark, so an id such as `createSite` says more.
    says_more = identifier and identifier[0].actions and identifier[0].lemma not in _METHODS
    title = (identifier if says_more and not operation.summary else opening) or identifier
    parents, areas, tail, item = _segments(operation)
    named = [segment for segment in map(_without_bare_verbs, tail) if not _is_padding(segment)]
    head = named[-1] if named else parents[-1] if parents else _without_bare_verbs(title)
    if not named and parents:
        parents, item = parents[:-1], True
    verbs = _verbs(operation, title, identifier, tail[-1] if tail and not item else ())
    names = (
        *operation.parameters,
        *operation.body_properties[:_MAX_NAMES],
        *operation.response_schemas[:_MAX_NAMES],
    )
    placeholders = " ".join(re.findall(r"\{([^{}]*)\}", operation.path))
    labels = (operation.id, *operation.tags, placeholders)
    return OperationView(
        operation=operation,
        kinds=_kinds(operation, verbs, item),
        verbs=verbs,
        head=head,
        qualifiers=tuple(chain.from_iterable(named[:-1])),
        parents=tuple(parents),
        areas=areas,
        item=item,
        placeholders=search_terms(placeholders),
        title=_specific(title)[: _TITLE_TERMS if operation.summary else _OPENING_TERMS] or head,
        labels=tuple(term for label in labels for term in _without_bare_verbs(search_terms(label))),
        fields=tuple(chain.from_iterable(map(search_terms, names))),
        description=search_terms(f"{operation.summary[:_MAX_DESCRIPTION]} {description}"),
    )


def _segments(
    operation: OperationSummary,
) -> tuple[list[SearchTerms], SearchTerms, list[SearchTerms], bool]:
    """Return the path's parents, the names before those, the names after, and if an id ends it."""
    areas: SearchTerms = ()
    parents: list[SearchTerms] = []
    tail: list[SearchTerms] = []
    item = False
    for segment in segments_of(operation.path, (*operation.parameters, *operation.body_properties)):
        if "{" in segment:
            item, tail = True, tail or [search_terms(segment)]
        elif terms := search_terms(segment):
            if item:
                areas += tuple(chain(*tail[:-1]))
                parents, tail, item = [*parents, tail[-1]], [], False
            tail.append(terms)
    return parents, areas, tail, item


def _without_bare_verbs(terms: SearchTerms) -> SearchTerms:
    """Drop generic verbs. `list` is one in "List orders", but may be the resource in `/lists`."""
    if len(terms) > 1 and terms[0].generic:
        terms = terms[1:]
    return tuple(term for term in terms if term.concepts or not term.generic)


def _is_padding(segment: SearchTerms) -> bool:
    return all("new" in term.concepts for term in segment)


def _is_plural(path: str) -> bool:
    return path.rstrip("/").removesuffix(".json").endswith("s")


def _specific(title: SearchTerms) -> SearchTerms:
    """Return the title without the words that any title may have."""
    return tuple(term for term in _without_bare_verbs(title) if term.lemma not in _PADDING)


def _verbs(
    operation: OperationSummary, title: SearchTerms, identifier: SearchTerms, last: SearchTerms
) -> SearchTerms:
    """Return the verbs that name the operation, the most specific first."""
    is_plural = _is_plural(operation.path)
    candidates = [*title[:1], *([] if is_plural else [*last[:1], *last[-1:]]), *identifier[:1]]
    if title and not title[0].actions:
        # German puts the verb last, and so does `invoices_create`.
        candidates += [title[-1], *identifier[-1:]]
    # "Stop" is a noun too, but not in `POST /containers/{id}/stop`, "Stop a container".
    commands = title[:1] if operation.write and not is_plural and title[:1] == last else ()
    return tuple(
        term
        for term in dict.fromkeys(candidates)
        if term.actions and term.lemma not in _METHODS
        if term.generic or not term.noun or term in commands
    )


def _kinds(operation: OperationSummary, verbs: SearchTerms, item: bool) -> dict[str, float]:
    method = operation.method.upper()
    if not operation.write:
        return {"read": 1.0}
    if method == "DELETE":
        return {"delete": 1.0}
    usual = {"update": 1.0} if item or method == "PATCH" else {"create": 1.0, "update": 0.3}
    if method == "PUT" and not item:
        usual = {"update": 1.0, "create": 0.7}
    if not verbs:
        return usual
    stated = {kind: weight for kind, weight in verbs[0].actions.items() if kind in _KINDS}
    if not all(verb.generic for verb in verbs):
        if max(stated.values(), default=0) == stated.get("read"):
            return {"read": 1.0}
        return {"act": 1.0} | {kind: _ACT_AS_KIND * weight for kind, weight in stated.items()}
    if re.search(r"creat\w* or|or creat|upsert", f"{operation.summary} {operation.id}", re.I):
        return {"create": 0.9, "update": 0.9}
    return stated


def abbreviates(prefix: str, record: SearchTerms) -> bool:
    """Return whether an id's prefix stands for this kind of record, as `inv` or `po` may."""
    words = " ".join(term.lemma for term in record).split()
    initials = "".join(word[0] for word in words)
    return prefix == initials or (len(words) == 1 and words[0].startswith(prefix))
