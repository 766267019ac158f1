"""XML, parsed safely and indexed by paths of local names."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from lxml import etree

from alfred_shared.errors import Refused

MAX_DEPTH = 64
MAX_TAGS = 2_000_000
_QUALIFIERS = ("schemeID", "currencyID")

# `huge_tree` admits the attachments that invoices embed; the limits above take its place.
_PARSER = etree.XMLParser(
    resolve_entities=False,
    no_network=True,
    load_dtd=False,
    huge_tree=True,
    remove_comments=True,
    remove_pis=True,
)


@dataclass(slots=True)
class XmlNode:
    """`a/b` holds the texts of b in a, `a/b[VA]` those with that scheme or currency, `a/b@c` c."""

    texts: dict[str, list[str]] = field(default_factory=dict)
    groups: dict[str, list["XmlNode"]] = field(default_factory=dict)

    def first(self, *paths: str) -> str | None:
        for path in paths:
            if found := self.texts.get(path):
                return found[0]
            group, _, rest = path.partition("/")
            if group in self.groups and (text := self.groups[group][0].first(rest)):
                return text
        return None

    def each(self, path: str) -> list["XmlNode"]:
        return self.groups.get(path, [])


def parse(data: bytes) -> etree._Element:
    if data.count(b"<") > MAX_TAGS:
        raise Refused("document_too_large", f"The XML has more than {MAX_TAGS:,} tags.")
    try:
        root = etree.fromstring(data.lstrip(), _PARSER)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg.lower():
            raise _too_deep() from error
        line, column = error.position
        message = f"The XML is not well-formed at line {line}, column {column}."
        raise Refused("document_corrupt", message) from error
    if root.getroottree().docinfo.doctype:
        raise Refused("xml_doctype", "The XML has a DOCTYPE, which no e-invoice format allows.")
    return root


def local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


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
                    node.texts.setdefault(f"{path}@{key!s}", []).append(value.strip())
        return node

    return walk(root, XmlNode(), "", 1)


def _too_deep() -> Refused:
    return Refused("xml_too_deep", f"The XML is nested more than {MAX_DEPTH} levels deep.")
