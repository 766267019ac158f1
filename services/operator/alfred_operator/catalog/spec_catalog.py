"""The catalog of an OpenAPI 3.0, 3.1 or Swagger 2.0 spec."""

from contextlib import suppress
from functools import cached_property

from alfred_operator.catalog import bodies, parameters, servers
from alfred_operator.catalog.entries import Operation, OperationSummary, unknown_operation
from alfred_operator.catalog.families import Families
from alfred_operator.catalog.keywords import names_in
from alfred_operator.catalog.listing import READ_METHODS, SpecOperation, list_operations, summarise
from alfred_operator.catalog.nodes import SpecError, Unsupported, as_dict, as_text
from alfred_operator.catalog.references import References
from alfred_operator.catalog.schemas import translate
from alfred_operator.catalog.sources import read_document, shown
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Endpoint, Part
from alfred_shared.errors import Refused, UsageError


def load_spec(place: str, overlay: str | None = None) -> "SpecCatalog":
    """Load a spec and apply its overlay. Each is given as a path or URL."""
    try:
        root = as_dict(read_document(place))
    except SpecError as error:
        raise UsageError("bad_spec", f"Spec: {error}.") from error
    if as_text(root.get("openapi"))[:1] != "3" and as_text(root.get("swagger"))[:1] != "2":
        message = (
            f"{shown(place)} is not an OpenAPI 3 or Swagger 2.0 spec: it names no such version."
        )
        raise UsageError("bad_spec", message)
    if overlay is not None:
        from alfred_operator.catalog.overlay import overlaid

        try:
            root = overlaid(root, read_document(overlay))
        except (SpecError, RecursionError) as error:
            raise UsageError("bad_overlay", f"Overlay {shown(overlay)}: {error}.") from error
    return SpecCatalog(References(place, root))


class SpecCatalog:
    def __init__(self, references: References) -> None:
        self._references = references
        self._root = references.root
        self._swagger = "swagger" in self._root
        self._families = Families(references)
        self._security = servers.declared_security(references)
        self._listed, problems = list_operations(references)
        self.problems = tuple(problems)
        self.title = as_text(as_dict(self._root.get("info")).get("title")).strip()
        self.base_url = servers.base_url(references)
        self.security = tuple(self._security.values())

    @cached_property
    def summaries(self) -> tuple[OperationSummary, ...]:
        return tuple(summarise(*entry, self._references) for entry in self._listed.items())

    def __contains__(self, operation_id: str) -> bool:
        return operation_id in self._listed

    def operation(self, operation_id: str) -> Operation:
        if operation_id not in self._listed:
            raise unknown_operation(operation_id, self._listed)
        try:
            return self._resolve(operation_id, self._listed[operation_id])
        except Unsupported as error:
            message = f"The operation {operation_id} is not supported: {error}."
            raise Refused("unsupported_operation", message) from error
        except SpecError as error:
            message = f"The spec's operation {operation_id} is broken: {error}."
            raise Refused("broken_operation", message) from error

    def reply_schema(self, operation_id: str) -> dict[str, Json]:
        replies = as_dict(self._listed[operation_id].node.get("responses"))
        with suppress(SpecError, Unsupported):
            for reply in (self._references.follow(r) for s, r in replies.items() if s[:1] == "2"):
                content = as_dict(reply.get("content"))
                media = next((content[each] for each in content if bodies.is_json(each)), reply)
                if schema := as_dict(media).get("schema"):
                    return translate(schema, self._references, self._families)
        return {}

    def _resolve(self, operation_id: str, listed: SpecOperation) -> Operation:
        # Specs tell operations on one path apart by a fragment, which is never sent.
        path = listed.path.partition("#")[0]
        nodes = listed.parameters(self._references)
        declared = parameters.declared_parameters(nodes, path, self._swagger)
        body = bodies.choose_body(self._request_body(listed, nodes), self._families)
        parts: dict[Part, Json] = {}
        for location in parameters.LOCATIONS:
            if here := [p for p in declared if p.wire.location == location]:
                parts[location] = parameters.object_of(here)
        if body and body.schema is not None:
            parts["body"] = body.schema
        endpoint = Endpoint(
            operation_id=operation_id,
            method=listed.method,
            path=path if path.startswith("/") else f"/{path}",
            summary=as_text(listed.node.get("summary")).strip(),
            parameters=tuple(parameter.wire for parameter in declared),
            media_type=body.media_type if body else None,
            encodings=body.encodings if body else {},
            accept=self._accept(listed),
            security=servers.requirements(self._inherited(listed, "security"), self._security),
            idempotency_header=parameters.idempotency_header(declared),
        )
        return Operation(
            endpoint=endpoint,
            schemas={p: translate(s, self._references, self._families) for p, s in parts.items()},
            body_optional=bool(body and body.optional),
            file=body.file if body else None,
            base_url=servers.base_url(self._references, listed.node, listed.item),
            write=listed.method not in READ_METHODS,
        )

    def _inherited(self, listed: SpecOperation, key: str) -> Json:
        return listed.node.get(key, self._root.get(key))

    def _request_body(self, listed: SpecOperation, nodes: list[dict[str, Json]]) -> dict[str, Json]:
        if "requestBody" in listed.node:
            return self._references.follow(listed.node["requestBody"])
        return bodies.swagger_body(nodes, names_in(self._inherited(listed, "consumes")))

    def _accept(self, listed: SpecOperation) -> str | None:
        offered = names_in(self._inherited(listed, "produces"))
        for status, reply in as_dict(listed.node.get("responses")).items():
            # A fault in what describes the reply does not stop the request.
            with suppress(SpecError):
                if status.startswith("2"):
                    offered += as_dict(self._references.follow(reply).get("content"))
        if bodies.JSON in offered:
            return bodies.JSON
        return next(filter(bodies.is_json, offered), ", ".join(dict.fromkeys(offered)) or None)
