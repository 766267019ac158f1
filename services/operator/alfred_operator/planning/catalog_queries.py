"""Searches and describes operations for assistants, as the chat does for its own LLM."""

from collections.abc import Sequence

from alfred_operator.planning.api_cache import ApiCache
from alfred_operator.planning.toolbox import Toolbox
from alfred_shared.contracts.base_model import Error, Json
from alfred_shared.contracts.fields import FieldType, WantedField
from alfred_shared.contracts.messages.catalog import CatalogEntry, CatalogQueried, QueryCatalog
from alfred_shared.errors import AlfredError, Unavailable
from alfred_shared.llm.reduction import SchemaSupport, reduce_schema

HITS = 10
SCHEMA_CHARACTERS = 16_000

_JSON_SCHEMA = SchemaSupport(
    keywords=frozenset({"minimum", "maximum", "minLength", "maxLength", "pattern", "minItems"}),
    formats=frozenset({"date", "date-time", "time", "email", "uuid", "uri"}),
    type_lists=True,
)


async def answer_query(query: QueryCatalog, apis: ApiCache) -> CatalogQueried:
    """Return the answer, or the reason for a refusal within it. Nothing is stored."""
    answer = CatalogQueried(request_id=query.request_id, correlation_id=query.correlation_id)
    try:
        toolbox = Toolbox(await apis.named_or_all(query.api), query.actor, has_documents=False)
        if query.name is None:
            return answer.but(entries=await _search(toolbox, query.words))
        described = await toolbox.describe(query.name)
        if query.arguments is not None:
            args = described.signature.args(query.arguments) if described.signature else None
            return answer.but(entries=(described.entry,), args=args)
        schema = described.tool.parameters
        if described.signature is None:
            schema = _schema_of((await toolbox.route(query.name)).wanted)
        schema = reduce_schema(schema, _JSON_SCHEMA, SCHEMA_CHARACTERS)
        return answer.but(entries=(described.entry.but(arguments_schema=schema),))
    except Unavailable:
        raise
    except AlfredError as error:
        return answer.but(error=Error.of(error))


def _schema_of(fields: Sequence[WantedField]) -> dict[str, Json]:
    """Return the schema of a recipe's arguments, which are the fields that its calls read."""

    def of(field: WantedField) -> dict[str, Json]:
        typed: dict[FieldType, dict[str, Json]] = {
            "text": {"type": "string"} | ({"enum": list(field.choices)} if field.choices else {}),
            "date": {"type": "string", "format": "date"},
            "number": {"type": "number"},
            "table": {"type": "array", "items": _schema_of(field.fields)},
        }
        return typed[field.type] | ({"description": field.description} if field.description else {})

    return {"type": "object", "properties": {field.name: of(field) for field in fields}}


async def _search(toolbox: Toolbox, words: str) -> tuple[CatalogEntry, ...]:
    names = await toolbox.search(words, HITS) if words.strip() else toolbox.names
    return tuple([(await toolbox.describe(tool.name)).entry for tool in await toolbox.tools(names)])
