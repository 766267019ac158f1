"""The scripted model's side of OpenAI's Responses API."""

import json


def complaints(request):
    if request.keys() & {"messages", "response_format", "reasoning_effort", "stream_options"}:
        yield "Unknown parameter of chat completions"
    if any("name" not in tool or "parameters" not in tool for tool in request.get("tools", ())):
        yield "Missing required parameter in tools"
    items = request["input"]
    asked, answered = (
        {item["call_id"] for item in items if item.get("type") == kind}
        for kind in ("function_call", "function_call_output")
    )
    if asked != answered:
        yield "No tool output found for function call"
    for item in items:
        if item.get("type") == "reasoning" and not item.get("encrypted_content"):
            yield "Items are not persisted when store is false"


def answer(request, say, number):
    from aiohttp import web

    secret = "sealed" if "reasoning.encrypted_content" in request.get("include", ()) else None
    output = [
        {"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": secret}
    ]
    if say.text:
        content = [{"type": "output_text", "text": say.text, "annotations": []}]
        message = {"type": "message", "role": "assistant", "status": "completed"}
        output.append(message | {"id": f"msg_{number}", "content": content})
    for index, (name, arguments) in enumerate(say.calls):
        call = {"name": name, "arguments": json.dumps(arguments)}
        output.append({"type": "function_call", "call_id": f"call_{number}_{index}", **call})
    response = {"id": f"resp_{number}", "error": None, "output": output}
    response["usage"] = {"input_tokens": 20, "output_tokens": 5}
    response["incomplete_details"] = say.finish_reason and {"reason": say.finish_reason}
    if not request["stream"]:
        return web.json_response(response)
    events = [
        {"type": "response.created", "response": {"output": []}},
        {"type": "response.output_text.delta", "delta": say.text},
        {"type": "response.completed", "response": response},
    ]
    text = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
    return web.Response(text=text, content_type="text/event-stream")
