"""XML, parsed safely and indexed by paths of local names."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from lxml import etree

from alfred_shared.errors import Refused
from alfred_shared.files.containers import Budget

MAX_DEPTH = 64
MAX_TAGS = 2_000_000
_QUALIFIERS = ("schemeID", "currencyID")
_PLACEHOLDER = re.compile(r"\{(.+?)\}")

Paths = Mapping[str, Sequence[str]]
"""Where each concept may be found, the best place first."""
Row = dict[str, str | None]


def _parser(*, recover: bool) -> "etree.XMLParser[etree._Element]":
    # `huge_tree` admits the attachments that invoices embed; the limits above take its place.
    return etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        recover=recover,
    )


_STRICT = _parser(recover=False)


@dataclass(slots=True)
class XmlNode:
    """`a/b` holds the texts of b in a, `a/b[VA]` those with that scheme or currency, `a/b@c` c.

    A path such as `PL{a} {b}` is a template, which has a text if each path in braces has one.
    """

    texts: dict[str, list[str]] = field(default_factory=dict)
    groups: dict[str, list["XmlNode"]] = field(default_factory=dict)

    def first(self, *paths: str) -> str | None:
        for path in paths:
            if found := self.all(path):
                return found[0]
            group, _, rest = path.partition("/")
            if group in self.groups and (text := self.groups[group][0].first(rest)):
                return text
        return None

    def all(self, path: str) -> list[str]:
        if "{" not in path:
            return self.texts.get(path, [])
        if not all(map(self.texts.get, _PLACEHOLDER.findall(path))):
            return []
        return [_PLACEHOLDER.sub(lambda match: self.texts[match[1]][0], path)]

    def row(self, paths: Paths) -> Row:
        return {concept: self.first(*places) for concept, places in paths.items()}

    def rows(self, path: str, paths: Paths) -> list[Row]:
        return [node.row(paths) for node in self.each(path)]

    def each(self, path: str) -> list["XmlNode"]:
        return self.groups.get(path, [])

    def one(self, path: str) -> "XmlNode":
        """Return the first of a repeating element, or else an empty node."""
        return next(iter(self.each(path)), XmlNode())


def parse(data: bytes) -> etree._Element:
    if data.count(b"<") > MAX_TAGS:
        raise Refused("document_too_large", f"The XML has more than {MAX_TAGS:,} tags.")
    try:
        root = _root(data.lstrip())
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg.lower():
            raise _too_deep() from error
        line, column = error.position
        message = f"The XML is not well-formed at line {line}, column {column}."
        raise Refused("document_corrupt", message) from error
    if root.getroottree().docinfo.doctype:
        raise Refused("xml_doctype", "The XML has a DOCTYPE, which no e-invoice format allows.")
    return root


def _root(data: bytes) -> etree._Element:
    """Parse it. A namespace that is no URI is forgiven, since tax authorities let it pass."""
    try:
        return etree.fromstring(data, _STRICT)
    except etree.XMLSyntaxError as error:
        if error.code != etree.ErrorTypes.WAR_NS_URI:
            raise
        lenient = _parser(recover=True)
        root = etree.fromstring(data, lenient)
        if any(entry.type != error.code for entry in lenient.error_log):
            raise
        return root


def one_at_a_time(root: etree._Element, path: str, data: bytes) -> Iterator[bytes]:
    """Leave each element at the path alone in the tree in turn, and yield the XML with only it."""
    found, budget = root.findall(path), Budget()
    parent = found[0].getparent() if len(found) > 1 else None
    if parent is None:
        yield from [data] * len(found)
        return
    place = parent.index(found[0])
    for element in found:
        element.getparent().remove(element)  # type: ignore[union-attr]
    for element in found:
        parent.insert(place, element)
        xml = etree.tostring(root, encoding="utf-8", xml_declaration=True)
        budget.spend(len(xml))
        yield xml
        parent.remove(element)


def local_name(element: etree._Element) -> str:
    return _local(element.tag)


def index(root: etree._Element, renamed: Mapping[str, str], repeating: Container[str]) -> XmlNode:
    """Each `repeating` element becomes a node of its own. One renamed to "" leaves the path."""

    def walk(parent: etree._Element, node: XmlNode, prefix: str, depth: int) -> XmlNode:
        if depth > MAX_DEPTH:
            raise _too_deep()
        for child in parent:
            name = local_name(child)
            name = renamed.get(name, name)
            path = prefix + name
            if name in repeating:
                node.groups.setdefault(path, []).append(walk(child, XmlNode(), "", depth + 1))
            elif len(child):
                walk(child, node, f"{path}/" if name else prefix, depth + 1)
            elif text := " ".join((child.text or "").split()).replace("\0", ""):
                node.texts.setdefault(path, []).append(text)
                for key, value in child.items():
                    if key in _QUALIFIERS:
                        node.texts.setdefault(f"{path}[{value.strip()}]", []).append(text)
                    node.texts.setdefault(f"{path}@{_local(key)}", []).append(value.strip())
        return node

    attributes = {f"@{_local(key)}": [value.strip()] for key, value in root.items()}
    return walk(root, XmlNode(attributes), "", 1)


def _local(name: object) -> str:
    return str(name).rpartition("}")[2]


def _too_deep() -> Refused:
    return Refused("xml_too_deep", f"The XML is nested more than {MAX_DEPTH} levels deep.")
