"""Lists a spec's operations, resolving no more than routing needs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from alfred_operator.catalog.entries import BrokenPath, OperationSummary
from alfred_operator.catalog.nodes import SpecError, as_dict, as_list, as_text, is_true
from alfred_operator.catalog.references import References, name_of
from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.schema.composition import walk

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
READ_METHODS = ("GET", "HEAD", "OPTIONS")
MAX_LISTED_DEPTH = 3


@dataclass(frozen=True, slots=True)
class SpecOperation:
    """An operation as the spec has it, with the path item around it."""

    method: str
    path: str
    item: dict[str, Json]
    node: dict[str, Json]

    def parameters(self, references: References) -> list[dict[str, Json]]:
        """Return the path item's parameters, overridden by the operation's own."""
        declared = (*as_list(self.item.get("parameters")), *as_list(self.node.get("parameters")))
        followed = map(references.follow, declared)
        return list({(as_text(p.get("in")), as_text(p.get("name"))): p for p in followed}.values())


def list_operations(references: References) -> tuple[dict[str, SpecOperation], list[BrokenPath]]:
    found: list[SpecOperation] = []
    problems: list[BrokenPath] = []
    for path, node in as_dict(references.root.get("paths")).items():
        if path.startswith("x-"):
            continue
        try:
            item = references.follow(node)
        except SpecError as error:
            problems.append(BrokenPath(path, str(error)))
            continue
        for method in (key for key in item if key in METHODS):
            try:
                if not isinstance(item[method], dict):
                    raise SpecError(f"its {method} is not an object")
                found.append(
                    SpecOperation(method.upper(), path, item, references.follow(item[method]))
                )
            except SpecError as error:
                problems.append(BrokenPath(path, str(error)))
    return _by_id(found), problems


def _by_id(found: list[SpecOperation]) -> dict[str, SpecOperation]:
    """Give each operation a unique id that does not depend on the order of the paths."""
    claims: dict[str, list[SpecOperation]] = {}
    for listed in found:
        claims.setdefault(_stated_id(listed) or _made_id(listed), []).append(listed)
    named = {}
    for name, rivals in claims.items():
        stated = [listed for listed in rivals if _stated_id(listed)]
        for listed in rivals:
            if len(rivals) == 1 or stated == [listed]:
                named[name] = listed
            else:
                named[f"{name}_{digest([listed.method, listed.path])[:6]}"] = listed
    return named


def _stated_id(listed: SpecOperation) -> str:
    return as_text(listed.node.get("operationId")).strip()


def _made_id(listed: SpecOperation) -> str:
    """Derive an id, such as `get_orders_by_id` for `GET /orders/{id}`."""
    return "_".join([listed.method.lower(), *re.findall(r"\w+", listed.path.replace("{", " by "))])


def summarise(operation_id: str, listed: SpecOperation, references: References) -> OperationSummary:
    node = listed.node
    parameters: list[str] = []
    properties: list[str] = []
    replies: list[str] = []
    # A broken reference is reported when the operation is used. Until then it can still be found.
    with suppress(SpecError):
        bodies = _schemas_in(references.follow(node.get("requestBody")))
        for parameter in listed.parameters(references):
            if parameter.get("in") == "body":
                bodies = [parameter.get("schema")]
            else:
                names = properties if parameter.get("in") == "formData" else parameters
                names.append(as_text(parameter.get("name")))
        for body in bodies[:1]:
            properties += _property_names(body, references, MAX_LISTED_DEPTH)
        for status, reply in as_dict(node.get("responses")).items():
            if status.startswith("2"):
                for schema in _schemas_in(references.follow(reply)):
                    replies += _schema_names(schema, MAX_LISTED_DEPTH)
    return OperationSummary(
        id=operation_id,
        method=listed.method,
        path=listed.path,
        summary=as_text(node.get("summary") or listed.item.get("summary")).strip(),
        description=as_text(node.get("description") or listed.item.get("description")).strip(),
        tags=tuple(map(as_text, as_list(node.get("tags")))),
        deprecated=is_true(node.get("deprecated")),
        parameters=tuple(parameters),
        body_properties=tuple(dict.fromkeys(properties)),
        response_schemas=tuple(dict.fromkeys(replies)),
        write=listed.method not in READ_METHODS,
    )


def _schemas_in(holder: dict[str, Json]) -> list[Json]:
    media = as_dict(holder.get("content")).values() or [holder]
    return [as_dict(medium).get("schema") for medium in media]


def _nested(schema: dict[str, Json], keywords: tuple[str, ...]) -> Iterator[Json]:
    if "items" in schema:
        yield schema["items"]
    for keyword in keywords:
        yield from as_list(schema.get(keyword))


def _property_names(node: Json, references: References, depth: int) -> Iterator[str]:
    for visit in walk(node, references.target):
        if not visit.leaving:
            yield from as_dict(visit.schema.get("properties"))
            for part in _nested(visit.schema, ("oneOf", "anyOf")) if depth > 1 else ():
                yield from _property_names(part, references, depth - 1)


def _schema_names(node: Json, depth: int) -> Iterator[str]:
    schema = as_dict(node)
    if isinstance(schema.get("$ref"), str):
        yield name_of(schema["$ref"])
    elif depth > 1:
        for part in _nested(schema, ("allOf", "oneOf", "anyOf")):
            yield from _schema_names(part, depth - 1)
        for member in as_dict(schema.get("properties")).values():
            if "items" in as_dict(member):
                yield from _schema_names(member["items"], depth - 1)
