"""Searches and describes operations for assistants, as the chat does for its own LLM."""

from alfred_operator.planning.api_cache import ApiCache
from alfred_operator.planning.toolbox import Toolbox
from alfred_shared.contracts.base_model import Error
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
        schema = reduce_schema(described.tool.parameters, _JSON_SCHEMA, SCHEMA_CHARACTERS)
        return answer.but(entries=(described.entry.but(arguments_schema=schema),))
    except Unavailable:
        raise
    except AlfredError as error:
        return answer.but(error=Error.of(error))


async def _search(toolbox: Toolbox, words: str) -> tuple[CatalogEntry, ...]:
    names = await toolbox.search(words, HITS) if words.strip() else toolbox.names
    return tuple([(await toolbox.describe(tool.name)).entry for tool in await toolbox.tools(names)])
