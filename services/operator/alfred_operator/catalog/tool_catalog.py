"""The catalog of a Python file of tools."""

from pathlib import Path

from alfred_operator.catalog.entries import (
    BrokenPath,
    Operation,
    OperationSummary,
    Security,
    unknown_operation,
)
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import TOOL_METHOD, Endpoint
from alfred_shared.tools import Tool, load_tools


class ToolCatalog:
    problems: tuple[BrokenPath, ...] = ()
    security: tuple[Security, ...] = ()
    base_url: str | None = ""

    def __init__(self, path: str) -> None:
        self._tools = load_tools(path)
        self.title = Path(path).stem
        self.summaries = tuple(map(_summary, self._tools.values()))

    def __contains__(self, operation_id: str) -> bool:
        return operation_id in self._tools

    def operation(self, operation_id: str) -> Operation:
        if operation_id not in self._tools:
            raise unknown_operation(operation_id, self._tools)
        tool = self._tools[operation_id]
        summary = _summary(tool)
        endpoint = Endpoint(
            operation_id=tool.name,
            method=TOOL_METHOD,
            path=summary.path,
            summary=summary.summary,
            media_type="application/json",
        )
        return Operation(endpoint, {"body": tool.schema()}, base_url="", write=not tool.read_only)

    def reply_schema(self, operation_id: str) -> dict[str, Json]:
        return {}


def _summary(tool: Tool) -> OperationSummary:
    first, _, rest = tool.description.partition("\n\n")
    return OperationSummary(
        id=tool.name,
        method=TOOL_METHOD,
        path=f"/{tool.name}",
        summary=" ".join(first.split()),
        description=rest,
        body_properties=tuple(tool.arguments.model_fields),
        write=not tool.read_only,
    )
