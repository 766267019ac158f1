"""The official MCP client, connected as an assistant would be."""

import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path


class Assistant:
    def __init__(self, client):
        self.client = client

    async def use(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.structured_content["error"]


@asynccontextmanager
async def over_http(desk, user, **options):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    headers = {"Authorization": user.http.headers["Authorization"]}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=90, trust_env=False) as http,
        Client(streamable_http_client(f"{desk.url}/mcp", http_client=http), **options) as client,
    ):
        yield Assistant(client)


@asynccontextmanager
async def over_stdio(*arguments, env=None):
    from mcp import Client, StdioServerParameters

    command = StdioServerParameters(
        command=str(Path(sys.executable).with_name("alfred")),
        args=["mcp", *map(str, arguments)],
        env=dict(os.environ) | (env or {}),
    )
    async with Client(command) as client:
        yield Assistant(client)
