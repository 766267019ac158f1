"""What lies outside Alfred, in one process: the API, the model and an OTLP receiver.

All three do as little as they can, since they share the machine with what is measured.
"""

import argparse
import asyncio
import json
from collections import Counter
from string import ascii_lowercase

import uvloop
from aiohttp import web

from bench.pipeline.documents import SENDERS
from examples.invoices.facts import make_sender
from tools.processes import LOOPBACK

PAGE = 500
_AS_LETTERS = str.maketrans("0123456789", ascii_lowercase[:10])


def _supplier(number: int) -> dict[str, object]:
    """Return a supplier's record. The first are the invoices' senders."""
    name = f"{str(number).translate(_AS_LETTERS).title()}mann Handel GmbH"
    vat_id, iban = f"DE{number:09}", f"DE00{number:018}"
    if number < len(SENDERS):
        sender = make_sender(SENDERS[number])
        name, vat_id, iban = sender.name, sender.vat_id, sender.iban
    address = {"street": f"Hafenweg {number}", "city": "Hamburg", "country": "DE"}
    return {"id": number, "name": name, "vatId": vat_id, "iban": iban, "address": address}


class Outside:
    def __init__(self, api_seconds: float, model_seconds: float) -> None:
        self._api_seconds = api_seconds
        self._model_seconds = model_seconds
        self._booked: list[tuple[str, float]] = []
        self._counts: Counter[str] = Counter()

    def app(self) -> web.Application:
        app = web.Application(client_max_size=2**27)
        app.router.add_post("/supplier-invoices", self._book)
        app.router.add_get("/suppliers", self._suppliers)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/traces", self._receive_spans)
        app.router.add_get("/log", self._log)
        return app

    async def _book(self, request: web.Request) -> web.Response:
        invoice = await request.json()
        self._booked.append((invoice["invoiceNumber"], invoice["amount"]))
        reply = invoice | {"id": len(self._booked)}
        await asyncio.sleep(self._api_seconds)
        return web.json_response(reply, status=201)

    async def _suppliers(self, request: web.Request) -> web.Response:
        first = (int(request.query["page"]) - 1) * PAGE
        numbers = range(first, min(first + PAGE, int(request.query["of"])))
        return web.json_response(list(map(_supplier, numbers)))

    async def _complete(self, request: web.Request) -> web.Response:
        """Routes to the one operation that books, and finds no field that was left open."""
        asked = await request.json()
        self._counts["model_calls"] += 1
        message: dict[str, object] = {"role": "assistant"}
        if tools := asked.get("tools"):
            name = next(n for tool in tools if "create_supplier" in (n := tool["function"]["name"]))
            function = {"name": name, "arguments": "{}"}
            message["tool_calls"] = [{"id": "1", "type": "function", "function": function}]
        else:
            fields = asked["response_format"]["json_schema"]["schema"]["properties"]
            message["content"] = json.dumps(dict.fromkeys(fields))
        await asyncio.sleep(self._model_seconds)
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": (request.content_length or 0) // 4, "completion_tokens": 20}
        return web.json_response({"choices": [choice], "usage": usage})

    async def _receive_spans(self, request: web.Request) -> web.Response:
        self._counts["span_bytes"] += len(await request.read())
        return web.Response()

    async def _log(self, _: web.Request) -> web.Response:
        return web.json_response({"booked": self._booked, **self._counts})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("api_seconds", type=float)
    parser.add_argument("model_seconds", type=float)
    options = parser.parse_args()
    app = Outside(options.api_seconds, options.model_seconds).app()
    loop = uvloop.new_event_loop()
    web.run_app(app, host=LOOPBACK, port=options.port, access_log=None, backlog=1024, loop=loop)


if __name__ == "__main__":
    main()
