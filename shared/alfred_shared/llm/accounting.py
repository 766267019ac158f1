"""Records an LLM call in the run log and the metrics."""

from collections.abc import Sequence

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.messages.base import ModelCall
from alfred_shared.errors import AlfredError
from alfred_shared.llm.messages import ChatMessage, text_of

MAX_LOGGED_CHARACTERS = 4000
_GAP = "\n[…]\n"


def account(
    *,
    purpose: str,
    provider: str,
    model: str,
    messages: Sequence[ChatMessage],
    answer: ChatMessage,
    usage: dict[str, Json],
    seconds: float,
) -> ModelCall:
    read = usage.get("prompt_tokens") or 0
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    # Gemini bills its thinking as output, but reports it only in the total.
    written = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - read)
    return ModelCall(
        purpose=purpose,
        model=model,
        prompt=_trimmed("\n".join(f"{each['role']}: {_said(each)}" for each in messages)),
        answer=_trimmed(_said(answer)),
        seconds=round(seconds, 4),
        input_tokens=read,
        output_tokens=written,
        cost_usd=_cost(provider, model, read, min(cached, read), written) if usage else None,
    )


def together(first: ModelCall, second: ModelCall) -> ModelCall:
    """Return one entry for a call and its repeat, with the time, tokens and cost of both."""
    sums = {
        name: getattr(first, name) + getattr(second, name)
        for name in ("seconds", "input_tokens", "output_tokens", "cost_usd")
        if None not in (getattr(first, name), getattr(second, name))
    }
    return second.but(**sums)


def count(call: ModelCall) -> None:
    from alfred_shared.telemetry import metrics

    metrics.MODEL_CALLS.labels(call.model, call.purpose, "ok").inc()
    metrics.MODEL_SECONDS.labels(call.model).observe(call.seconds)
    metrics.MODEL_TOKENS.labels(call.model, call.purpose, "input").inc(call.input_tokens)
    metrics.MODEL_TOKENS.labels(call.model, call.purpose, "output").inc(call.output_tokens)
    metrics.MODEL_COST.labels(call.model, call.purpose).inc(call.cost_usd or 0)


def count_failure(model: str, purpose: str, error: AlfredError) -> None:
    from alfred_shared.telemetry import metrics

    metrics.MODEL_CALLS.labels(model, purpose, error.code).inc()


def _cost(provider: str, model: str, read: int, cached: int, written: int) -> float | None:
    """Return the cost from the library's price list, or None for an LLM that it lacks."""
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=read, cache_read_tokens=cached, output_tokens=written)
    try:
        return float(calc_price(usage, model, provider_id=provider).total_price)
    except LookupError:
        return None


def _said(message: ChatMessage) -> str:
    functions = (call["function"] for call in message.get("tool_calls") or ())
    calls = [f"{function['name']}({function['arguments']})" for function in functions]
    return "\n".join(filter(None, [text_of(message), *calls]))


def _trimmed(text: str) -> str:
    """Shorten a prompt in the middle, keeping the instructions and the latest message."""
    if len(text) <= MAX_LOGGED_CHARACTERS:
        return text
    half = (MAX_LOGGED_CHARACTERS - len(_GAP)) // 2
    return text[:half] + _GAP + text[-half:]
