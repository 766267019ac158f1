"""Classifies a provider's error by whether waiting helps. No I/O."""

import re
from typing import Literal

from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import AlfredError, Refused, Unavailable

_PASSING_STATUSES = (408, 409, 429)
_PAYMENT_REQUIRED = 402
_MAX_DETAIL = 300
# OpenAI says it in the code or the type, and Gemini in the message or a quota's id.
_NO_BUDGET = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|billing_"
    r"|credits are depleted|spend(ing)? cap|PerDay|limit: 0\b"
)
_PERMANENT = re.compile(r"invalid_|context_length|content_(filter|policy)|not_found")
_NO_IMAGES = re.compile(
    r"(not support|n't support|missing data required for).{0,30}(image|vision|multimodal)"
    r"|(image|vision).{0,30}(not|only) supported|not a multimodal",
    re.IGNORECASE,
)


class FeatureRefused(Refused):
    """The LLM refused a feature that the request can do without."""

    def __init__(self, message: str, feature: Literal["chat", "images"]) -> None:
        super().__init__("model_refused", message)
        self.feature = feature


def failure(status: int | None, body: Json, key: str | None) -> AlfredError:
    """Return the error for a provider's reply. One inside a 200 or a stream has no `status`."""
    # Gemini wraps it in a list.
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error", body) if isinstance(body, dict) else body
    error = body if isinstance(body, dict) else {"message": body}
    text = str(error.get("message") or "")
    detail = (text.replace(key, "***") if key else text)[:_MAX_DETAIL]
    status = status or _status_of(error)
    refusal = f"The model refused the request (HTTP {status}). {detail}"
    # Gemini answers a bad key with 400.
    if status == 401 or (status in (400, 403) and "api key" in detail.lower()):
        return Refused("model_key", "The model's provider does not accept the API key.")
    if status == _PAYMENT_REQUIRED or _NO_BUDGET.search(str(error)):
        message = f"The account at the model's provider has no credit or quota left. {detail}"
        return Refused("model_quota", message)
    if "v1/responses" in text:
        return FeatureRefused(refusal, "chat")
    if _NO_IMAGES.search(text):
        return FeatureRefused(refusal, "images")
    # A request above the limit for a whole minute is answered with 429 too.
    if (status >= 500 or status in _PASSING_STATUSES) and "request too large" not in text.lower():
        return Unavailable("model_unavailable", f"The model is unavailable (HTTP {status}).")
    return Refused("model_refused", refusal)


def _status_of(error: dict[str, Json]) -> int:
    code = str(error.get("code"))
    if re.fullmatch(r"[45][0-9]{2}", code):
        return int(code)
    return 400 if _PERMANENT.search(f"{code} {error.get('type')}") else 500
