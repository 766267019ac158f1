"""Follows `$ref` through a spec's files, and never out of its folder or off its host."""

import posixpath
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

from alfred_operator.catalog.nodes import SpecError, as_dict
from alfred_operator.catalog.sources import is_url, read_document, shown
from alfred_shared.contracts.base_model import Json
from alfred_shared.schema import pointers

MAX_FILES = 5000
MAX_HOPS = 50


class References:
    """Every reference in a node that it returns is relative to the main document.

    Other files are read on first use, and their references are rewritten as they are read.
    """

    def __init__(self, place: str, root: dict[str, Json]) -> None:
        self.place = place
        self.root = root
        self._documents: dict[str, Json] = {"": root}

    def canonical(self, reference: str, within: str = "") -> str:
        """Return the canonical form of a reference that occurs in the file `within`."""
        file, _, fragment = reference.partition("#")
        if not file:
            return f"{within}#{fragment}"
        try:
            if is_url(self.place):
                file = urljoin(within or self.place, file)
                is_root = file == self.place
            else:
                if not urlsplit(file).scheme:
                    file = posixpath.normpath(posixpath.join(posixpath.dirname(within), file))
                is_root = unquote(file) == Path(self.place).name
        except ValueError:
            is_root = False
        return f"{'' if is_root else file}#{fragment}"

    def target(self, reference: str) -> Json:
        file, _, fragment = self.canonical(reference).partition("#")
        node = self._document(file)
        if fragment and not fragment.startswith("/"):
            raise SpecError(f"the reference {reference} is not a JSON pointer")
        for token in pointers.split(fragment):
            if isinstance(node, dict) and (name := unquote(token)) in node:
                node = node[name]
            elif isinstance(node, dict) and token in node:
                node = node[token]
            elif isinstance(node, list) and token.isdecimal() and int(token) < len(node):
                node = node[int(token)]
            else:
                raise SpecError(f"the reference {reference} points at nothing")
        return node

    def follow(self, node: Json) -> dict[str, Json]:
        """Return the object that `node` is or refers to. Keys beside a `$ref` take precedence."""
        found = as_dict(node)
        for _ in range(MAX_HOPS):
            if not isinstance(reference := found.get("$ref"), str):
                return found
            beside = {key: value for key, value in found.items() if key != "$ref"}
            found = {**as_dict(self.target(reference)), **beside}
        raise SpecError(f"the reference {node['$ref']} leads only to itself")

    def _document(self, file: str) -> Json:
        if file not in self._documents:
            if len(self._documents) >= MAX_FILES:
                raise SpecError(f"the spec has more than {MAX_FILES} files")
            document = read_document(self._confined(file))
            self._rebase(document, file)
            self._documents[file] = document
        return self._documents[file]

    def _confined(self, file: str) -> str:
        try:
            theirs = urlsplit(file)
            if is_url(self.place):
                if theirs[:2] == urlsplit(self.place)[:2]:
                    return file
            elif not theirs.scheme:
                folder = Path(self.place).parent.resolve()
                if (path := (folder / unquote(file)).resolve()).is_relative_to(folder):
                    return str(path)
        except (ValueError, RuntimeError) as error:
            raise SpecError(f"the reference to {quote(shown(file))} is malformed") from error
        limit = "host" if is_url(self.place) else "folder"
        raise SpecError(f"the reference to {shown(file)} leaves the spec's {limit}")

    def _rebase(self, document: Json, file: str) -> None:
        # YAML aliases share nodes, and each must be rewritten only once.
        waiting, seen = [document], set()
        while waiting:
            node = waiting.pop()
            if not isinstance(node, dict | list) or id(node) in seen:
                continue
            seen.add(id(node))
            if isinstance(node, list):
                waiting += node
                continue
            waiting += node.values()
            if isinstance(node.get("$ref"), str):
                node["$ref"] = self.canonical(node["$ref"], file)
            mapping = as_dict(as_dict(node.get("discriminator")).get("mapping"))
            for tag, target in mapping.items():
                if isinstance(target, str) and not is_schema_name(target):
                    mapping[tag] = self.canonical(target, file)


def is_schema_name(target: str) -> bool:
    """Return whether a discriminator's target is a component's name rather than a reference."""
    return not ("#" in target or "/" in target or target.endswith((".json", ".yaml", ".yml")))


def name_of(reference: str) -> str:
    """Return a schema's name: the last token of its pointer, else its file's stem."""
    file, _, fragment = reference.partition("#")
    steps = pointers.split(fragment)
    return unquote(steps[-1] if steps else posixpath.splitext(posixpath.basename(file))[0])
