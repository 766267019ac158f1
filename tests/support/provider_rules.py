"""What the hosted providers are documented to refuse. Each check yields its complaints."""

import re

PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator"
GEMINI_KEYWORDS = {
    *("type", "format", "title", "description", "nullable", "enum", "anyOf"),
    *("properties", "required", "items", "minItems", "maxItems", "minimum", "maximum"),
}


def complaints(request, dialect, signatures):
    functions = [tool["function"] for tool in request.get("tools", ())]
    names = [function["name"] for function in functions]
    if len(names) > 128:
        yield "tools: array too long, the maximum is 128"
    if len(set(names)) < len(names):
        yield "tools: duplicate function name"
    for name in names:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name):
            yield f"tools: invalid function name {name!r}"
    schemas = [function["parameters"] for function in functions if "parameters" in function]
    if any(schema.get("type") != "object" for schema in schemas):
        yield "tools: parameters must be of type object"
    answer = request.get("response_format", {}).get("json_schema", {})
    for schema in [*schemas, *([answer["schema"]] if answer else [])]:
        for node in nodes(schema):
            if "array" in node.get("type", ()) and "items" not in node:
                yield "array schema missing items"
            if dialect == "gemini":
                yield from _gemini_schema(node)
    yield from _unanswered_calls(request["messages"])
    if dialect == "gemini":
        yield from _gemini_signatures(request["messages"], signatures)
    else:
        yield from _openai(request, answer)


def nodes(schema):
    yield schema
    items = [schema["items"]] if "items" in schema else []
    for child in [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *items]:
        yield from nodes(child)


def _unanswered_calls(messages):
    waiting = set()
    for message in [*messages, {"role": "user"}]:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                yield "a tool message must answer a preceding tool call"
            waiting.discard(message.get("tool_call_id"))
            continue
        if waiting:
            yield "every tool call must be followed by a tool message"
        waiting = {call["id"] for call in message.get("tool_calls") or ()}


def _openai(request, answer):
    model, effort = request["model"], request.get("reasoning_effort")
    # `deployed` stands for a name that a firm gave its own deployment of such a model.
    if re.search(r"gpt-(5\.[4-9]|6)|deployed", model) and request.get("tools") and effort != "none":
        yield "Function tools with reasoning_effort are not supported. Use /v1/responses."
    if "astra" in model and effort == "none":
        yield "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
    if any("response_items" in message for message in request["messages"]):
        yield "Unknown parameter: response_items"
    for node in nodes(answer["schema"]) if answer.get("strict") else ():
        closed = node.get("additionalProperties") is False
        complete = set(node.get("required", ())) == set(node.get("properties", ()))
        if "object" in node.get("type", ()) and not (closed and complete):
            yield "a strict schema needs every field required and additionalProperties false"


def _gemini_schema(node):
    for keyword in node.keys() - GEMINI_KEYWORDS:
        yield f"Unknown name {keyword!r}: cannot find field"
    if isinstance(node.get("type"), list):
        yield "type: proto field is not repeating"
    if not all(isinstance(value, str) and value for value in node.get("enum", ())):
        yield "enum: only non-empty strings are allowed"


def _gemini_signatures(messages, signatures):
    for message in messages:
        for call in (message.get("tool_calls") or ())[:1]:
            given = call.get("extra_content", {}).get("google", {}).get("thought_signature")
            if given != signatures.get(call["id"], PLACEHOLDER_SIGNATURE):
                yield "Function call is missing a valid thought_signature"
