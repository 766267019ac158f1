"""How a spec's schemas extend one another: `allOf` and discriminators."""

from dataclasses import dataclass
from functools import cached_property

from alfred_operator.catalog.keywords import plain_keywords
from alfred_operator.catalog.nodes import as_dict, as_list, as_text, is_true
from alfred_operator.catalog.references import References, is_schema_name, name_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.schema import pointers
from alfred_shared.schema.composition import walk


@dataclass(frozen=True)
class Subtype:
    """A schema that a discriminator can select, and the values that select it."""

    reference: str
    tags: tuple[Json, ...]


def _discriminator(schema: dict[str, Json]) -> Json:
    """Return the discriminator, which may be in the inline part of the schema's `allOf`."""
    inline = (part for part in map(as_dict, as_list(schema.get("allOf"))) if not alternatives(part))
    return next(filter(None, (part.get("discriminator") for part in (schema, *inline))), None)


def undiscriminated(schema: dict[str, Json]) -> dict[str, Json]:
    """Return a parent schema's own keywords, without the choice between its subtypes."""
    bare = {k: v for k, v in schema.items() if k not in ("discriminator", "oneOf", "anyOf")}
    if parts := as_list(schema.get("allOf")):
        bare["allOf"] = [
            p if alternatives(as_dict(p)) else undiscriminated(as_dict(p)) for p in parts
        ]
    return bare


def tag_property(schema: dict[str, Json]) -> str:
    discriminator = _discriminator(schema)
    return as_text(as_dict(discriminator).get("propertyName", discriminator))


def alternatives(schema: dict[str, Json]) -> list[Json]:
    return as_list(schema.get("oneOf") or schema.get("anyOf"))


class Families:
    def __init__(self, references: References) -> None:
        self._references = references
        swagger = "swagger" in references.root
        self._components = "#/definitions" if swagger else "#/components/schemas"

    def parts(self, node: Json) -> list[dict[str, Json]]:
        """Return `node` and the schemas it includes through `$ref` and `allOf`, nearest first."""
        visits = sorted(walk(node, self._references.target), key=lambda visit: visit.depth)
        return [visit.schema for visit in visits if not visit.leaving]

    def read_only(self, node: Json) -> set[str]:
        """Return the names of the `readOnly` properties."""
        return {
            name
            for part in self.parts(node)
            for name, member in as_dict(part.get("properties")).items()
            if any(is_true(aspect.get("readOnly")) for aspect in self.parts(member))
        }

    def members(self, schema: dict[str, Json], reference: str | None) -> list[str]:
        """Return the references of the schema's listed alternatives, else of its subtypes."""
        if listed := alternatives(schema):
            return self._referred(listed)
        family = [*self._mapping(schema).values()]
        waiting = [reference]
        while waiting:
            children = self._children.get(waiting.pop() or "", [])
            waiting += [child for child in children if child not in family]
            family += children
        return list(dict.fromkeys(family))

    def variants(self, schema: dict[str, Json], reference: str | None) -> list[Subtype]:
        """Return each subtype with its tags, which are empty where the spec contradicts itself."""
        mapping, name = self._mapping(schema), tag_property(schema)
        common = self._allowed(schema, name)
        members = self.members(schema, reference)
        found = []
        for member in members:
            allowed = self._allowed({"$ref": member}, name)
            tags = [tag for tag, target in mapping.items() if target == member]
            if allowed:
                wanted = {tag.casefold() for tag in tags or [name_of(member)]}
                fitting = [value for value in allowed if str(value).casefold() in wanted]
                tags = fitting or (allowed if allowed != common else [])
            elif not tags:
                tags = [name_of(member)]
            found.append(Subtype(member, tuple(tags)))
        if found and reference and reference not in members and not alternatives(schema):
            # The base stands for itself, and for each value that no subtype claims.
            claimed = [tag for variant in found for tag in variant.tags]
            own = common or ([] if mapping else [name_of(reference)])
            if unclaimed := tuple(tag for tag in own if tag not in claimed):
                found.append(Subtype(reference, unclaimed))
        return found

    def _allowed(self, schema: dict[str, Json], name: str) -> list[Json]:
        """Return the `enum` or `const` values of a property; none if it has neither."""
        for part in self.parts(schema):
            for aspect in self.parts(as_dict(part.get("properties")).get(name)):
                keywords = plain_keywords(aspect)
                if "const" in keywords or "enum" in keywords:
                    return as_list(keywords.get("enum")) or [keywords["const"]]
        return []

    def _mapping(self, schema: dict[str, Json]) -> dict[str, str]:
        mapping = as_dict(as_dict(_discriminator(schema)).get("mapping"))
        return {
            tag: self._component(to) if is_schema_name(to) else self._references.canonical(to)
            for tag, to in mapping.items()
            if isinstance(to, str)
        }

    def _component(self, name: str) -> str:
        return self._components + pointers.join([name])

    def _referred(self, nodes: list[Json]) -> list[str]:
        found = (as_dict(node).get("$ref") for node in nodes)
        return [self._references.canonical(to) for to in found if isinstance(to, str)]

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        schemas = pointers.find(self._references.root, self._components[1:])
        for name, schema in as_dict(schemas).items():
            for parent in self._referred(as_list(as_dict(schema).get("allOf"))):
                children.setdefault(parent, []).append(self._component(name))
        return children
