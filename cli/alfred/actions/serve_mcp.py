"""What `alfred mcp` does."""

from pathlib import Path

from mcp.server.stdio import stdio_server

from alfred.actions.session import acting
from alfred_gateway.api.callers import Caller
from alfred_gateway.assistant.server import create_server
from alfred_gateway.assistant.tools import Tools
from alfred_gateway.gateway import Gateway
from alfred_shared.config.access import Actor
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.errors import Refused
from alfred_shared.runtime.context import Context


async def serve_stdio(
    user: str | None,
    folders: tuple[Path, ...],
    spec: str | None,
    base_url: str | None,
    api: str | None,
) -> None:
    """Serve until the assistant closes the input. The runs that wait stay stored."""
    gateway: Gateway

    def listen(context: Context) -> None:
        nonlocal gateway
        gateway = Gateway(context)
        context.bus.watch(Topic.PROGRESS, gateway.hear)

    async with acting(listen) as session:
        name = await session.api_name(spec, base_url, api)

        async def tools() -> Tools:
            actor = await _actor(gateway, user) if user else session.actor
            return Tools(Caller(gateway, actor, "token", ""), name, folders)

        await tools()  # An unknown user is refused at the start.
        server = create_server(tools)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())


async def _actor(gateway: Gateway, name: str) -> Actor:
    user = await gateway.accounts.user(name)
    if user.state != "active":
        raise Refused("unauthenticated", f"The user {user.name} is disabled.")
    return Actor(name=user.name, roles=user.roles)
