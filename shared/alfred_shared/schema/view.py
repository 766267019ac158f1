"""A resolved view of a JSON Schema, with references followed and `allOf` merged."""

import re
from copy import copy
from functools import cached_property

from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.composition import Schema, resolve, walk

MAX_DESCRIPTION_CHARACTERS = 1000
_KEYWORD_TYPES: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("enum", "allOf", "anyOf", "oneOf"), list),
    "type": (str, list),
    "properties": dict,
    "pattern": str,
    "maxLength": (int, float),
}
_MINOR_UNITS = re.compile(
    r"\b(in|of|as|integer) (euro[ -]?|us )?(cents?|pence|pennies|rappen|centimes)\b|^cents?\b"
    r"|\(cents?\)|\b(smallest|lowest|minor|kleinste[rn]?) (\w+[ -]){0,2}\w*"
    r"(units?|denomination|einheit)\b",
    re.IGNORECASE,
)
_MOMENT = re.compile(r"rfc.?3339 (?:timestamp|date.?time)", re.IGNORECASE)


class SchemaView:
    """A resolved subschema. Its properties resolve lazily, so recursive schemas work."""

    def __init__(self, *parts: Json, root: Json = None) -> None:
        """Merge `parts`. References point into `root`, which defaults to the first part."""
        self._root = parts[0] if root is None and parts else root
        self._parts = parts
        self.keywords: dict[str, Json] = {}
        self.references: list[str] = []
        self.required: dict[str, None] = {}
        self.nullable = False
        self._members: dict[str, list[Json]] = {}
        self._items: list[Json] = []
        self._alternatives: list[list[Json]] = []
        self._settled: list[list[Json]] = []
        try:
            for part in parts:
                self._merge(part)
        except (TypeError, RecursionError) as error:
            raise Refused("bad_schema", "The schema is not valid JSON Schema.") from error
        declared = self.keywords.get("type", ())
        kinds = [declared] if isinstance(declared, str) else list(declared)
        self.nullable |= "null" in kinds
        self.types = frozenset(map(str, kinds)) - {"null"}

    def _merge(self, node: Json) -> None:
        for visit in walk(node, self._resolve):
            if visit.leaving:
                self._add_alternatives(visit.schema)
            else:
                self._add_keywords(visit.schema)

    def _add_keywords(self, schema: Schema) -> None:
        for key, value in schema.items():
            if value is None and key in _KEYWORD_TYPES:
                continue
            if not isinstance(value, _KEYWORD_TYPES.get(key, object)):
                raise Refused("bad_schema", f"The schema's {key!r} is not valid JSON Schema.")
            self.keywords.setdefault(key, value)
        self.nullable |= schema.get("nullable") is True
        if isinstance(required := schema.get("required"), list):
            self.required.update(dict.fromkeys(required))
        for name, member in (schema.get("properties") or {}).items():
            self._members.setdefault(name, []).append(member)
        if "items" in schema:
            self._items.append(schema["items"])

    def _add_alternatives(self, schema: Schema) -> None:
        for key in ("oneOf", "anyOf"):
            listed = schema.get(key) or ()
            options = [option for option in listed if not _is_blank(option)]
            self.nullable |= any(isinstance(o, dict) and o.get("type") == "null" for o in listed)
            if len(options) == 1:
                self._merge(options[0])
            elif options:
                self._alternatives.append(options)

    def _resolve(self, reference: str) -> Json:
        if reference in self.references:
            return None
        self.references.append(reference)
        if (found := resolve(self._root, reference)) is None:
            message = f"The schema refers to {reference!r}, which is not part of it."
            raise Refused("bad_schema", message)
        return found

    @cached_property
    def properties(self) -> dict[str, "SchemaView"]:
        declared = {
            name: SchemaView(*parts, root=self._root) for name, parts in self._members.items()
        }
        # Conditional properties count as optional. Validation decides if they are needed.
        for case in filter(None, map(self.keywords.get, ("then", "else"))):
            for name, member in SchemaView(case, root=self._root)._members.items():
                shape = SchemaView(*member, root=self._root)
                if not shape.keywords.keys() & {"const", "default"}:
                    declared.setdefault(name, shape)
        return declared

    @cached_property
    def items(self) -> "SchemaView":
        return SchemaView(*self._items, root=self._root)

    @cached_property
    def additional(self) -> "SchemaView | None":
        """The schema of undeclared properties, or None if they are forbidden."""
        extra = self.keywords.get("additionalProperties", True)
        return None if extra is False else SchemaView(extra, root=self._root)

    @cached_property
    def branches(self) -> tuple["SchemaView", ...]:
        """The alternatives of `oneOf`, `anyOf` or a discriminator, each with the shared part."""
        tag = self.keywords.get("discriminator")
        tag = tag if isinstance(tag, dict) else {}
        tags = {ref: value for value, ref in (tag.get("mapping") or {}).items()}
        options = self._alternatives[0] if self._alternatives else []
        if not options and not tags.keys() & set(self.references[:1] if self._is_subtype else ()):
            options = [{"$ref": ref} for ref in tags if ref.startswith("#")]
        return tuple(self._branch(option, tag.get("propertyName"), tags) for option in options)

    @property
    def _is_subtype(self) -> bool:
        return "allOf" in self.keywords

    def _branch(self, option: Json, tag: str | None, tags: dict[str, str]) -> "SchemaView":
        parts = [option, *self._parts]
        reference = option.get("$ref") if isinstance(option, dict) else None
        branch = SchemaView(*parts, root=self._root)
        if tag and reference and not (tag in branch.properties and branch.properties[tag].fixed):
            value = tags.get(reference, reference.rpartition("/")[2])
            parts.insert(0, {"properties": {tag: {"const": value}}, "required": [tag]})
            branch = SchemaView(*parts, root=self._root)
        settled = branch._settled = self._settled + self._alternatives[:1]
        branch._alternatives = [group for group in branch._alternatives if group not in settled]
        branch.keywords.pop("discriminator", None)
        return branch

    @cached_property
    def members(self) -> dict[str, "SchemaView"]:
        """The properties of all alternatives; of two with one name, the first."""
        merged = dict(self.properties)
        for branch in self.branches:
            merged = merged | {k: v for k, v in branch.members.items() if k not in merged}
        return merged

    def at(self, pointer: str) -> "SchemaView":
        """Return the subschema at `pointer`. An undeclared property accepts any value."""
        shape = self
        for token in pointers.split(pointer):
            inner = shape.items if shape.is_array else shape.members.get(token)
            shape = inner or shape.additional or SchemaView()
        return shape

    @cached_property
    def not_null(self) -> "SchemaView":
        strict = copy(self)
        strict.nullable = False
        return strict

    @cached_property
    def is_object(self) -> bool:
        """Whether it has named members. A free-form object counts as a single value."""
        return bool(self.members) and (not self.types or "object" in self.types)

    @cached_property
    def is_array(self) -> bool:
        return "array" in self.types or (not self.types and bool(self._items))

    @cached_property
    def is_table(self) -> bool:
        return self.is_array and self.items.is_object

    @cached_property
    def may_be_text(self) -> bool:
        """Whether one of its alternatives is a text, as a label may be its name or an object."""
        return any("string" in branch.types for branch in self.branches)

    @cached_property
    def choices(self) -> tuple[Json, ...]:
        """The only values allowed, where the schema lists them."""
        if "const" in self.keywords:
            return (self.keywords["const"],)
        if self.branches and all(branch.choices for branch in self.branches):
            return tuple(choice for branch in self.branches for choice in branch.choices)
        return tuple(choice for choice in self.keywords.get("enum") or () if choice is not None)

    @property
    def fixed(self) -> bool:
        return len(self.choices) == 1

    @cached_property
    def read_only(self) -> bool:
        return self.keywords.get("readOnly") is True

    @cached_property
    def format(self) -> str:
        return str(self.keywords.get("format", ""))

    @cached_property
    def description(self) -> str:
        text = str(self.keywords.get("description") or "")[:MAX_DESCRIPTION_CHARACTERS]
        return re.sub(r"<[^<>]*>|\]\([^()]*\)|[`*\[]", " ", text).strip()

    @cached_property
    def is_moment(self) -> bool:
        """Whether its format or its description asks for a date with a time of day."""
        is_text = self.types == {"string"} and not self.format
        return self.format == "date-time" or (is_text and bool(_MOMENT.search(self.description)))

    @cached_property
    def in_minor_units(self) -> bool:
        """Whether the description asks for cents or the like."""
        return _MINOR_UNITS.search(" ".join(self.description.split())) is not None


def _is_blank(option: Json) -> bool:
    """Return whether an alternative allows only null, or the "" that clears a field."""
    return isinstance(option, dict) and (option.get("type") == "null" or option.get("enum") == [""])
