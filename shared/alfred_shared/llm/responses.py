"""Translates between the chat protocol and OpenAI's Responses API. No I/O."""

from collections.abc import Iterator

from alfred_shared.contracts.base_model import Json
from alfred_shared.llm.messages import RESPONSE_ITEMS, ChatMessage, text_of

_FINISH_REASONS = {"max_output_tokens": "length"}


def to_request(chat: dict[str, Json]) -> dict[str, Json]:
    """Return the request that asks the same as a chat completion's."""
    body: dict[str, Json] = {
        "model": chat["model"],
        "input": [item for message in chat["messages"] for item in _items(message)],
        # Nothing is kept at the provider, so the reasoning travels with the chat.
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "stream": bool(chat.get("stream")),
    }
    if tools := chat.get("tools"):
        # Unlike chat completions, this API would make each schema strict.
        empty = {"type": "object", "properties": {}}
        body["tools"] = [
            {"type": "function", "parameters": empty, **tool["function"], "strict": False}
            for tool in tools
        ]
    if answer := chat.get("response_format"):
        body["text"] = {"format": {"type": "json_schema", **answer["json_schema"]}}
    if effort := chat.get("reasoning_effort"):
        body["reasoning"] = {"effort": effort}
    return body


def _items(message: ChatMessage) -> Iterator[Json]:
    if items := message.get(RESPONSE_ITEMS):
        yield from items
    elif message["role"] == "tool":
        call_id = message["tool_call_id"]
        yield {"type": "function_call_output", "call_id": call_id, "output": text_of(message)}
    elif isinstance(parts := message.get("content"), list):
        yield {"role": message["role"], "content": list(map(_part, parts))}
    else:
        if text := text_of(message):
            yield {"role": message["role"], "content": text}
        for call in message.get("tool_calls") or ():
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def _part(part: dict[str, Json]) -> dict[str, Json]:
    if part["type"] == "image_url":
        return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
    return {"type": "input_text", "text": part["text"]}


def chunk_of_event(event: dict[str, Json]) -> dict[str, Json]:
    """Return a stream's event as a chunk of a chat completion. Most events add nothing."""
    match event.get("type"):
        case "response.output_text.delta" | "response.refusal.delta":
            return {"choices": [{"delta": {"content": event["delta"]}}]}
        case "response.completed" | "response.incomplete" | "response.failed":
            return chunk_of_response(event["response"], with_text=False)
        case "error":
            return {"error": event}
    return {"choices": []}


def chunk_of_response(response: dict[str, Json], *, with_text: bool = True) -> dict[str, Json]:
    """Return a whole response as one chunk of a chat completion."""
    if response.get("error") or "output" not in response:
        return {"error": response.get("error")}
    output, usage = response["output"], response.get("usage") or {}
    parts = (part for item in output if item["type"] == "message" for part in item["content"])
    text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
    calls = [
        {"id": item["call_id"], "function": {key: item[key] for key in ("name", "arguments")}}
        for item in output
        if item["type"] == "function_call"
    ]
    reason = (response.get("incomplete_details") or {}).get("reason") or "stop"
    delta = {"content": text if with_text else "", "tool_calls": calls, RESPONSE_ITEMS: output}
    return {
        "choices": [{"delta": delta, "finish_reason": _FINISH_REASONS.get(reason, reason)}],
        "usage": {
            "prompt_tokens": usage.get("input_tokens"),
            "prompt_tokens_details": usage.get("input_tokens_details"),
            "completion_tokens": usage.get("output_tokens"),
        },
    }
