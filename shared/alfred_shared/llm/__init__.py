"""An LLM client for OpenAI's chat protocol. Importing this loads no SDK."""

from alfred_shared.llm.client import BadAnswer, ModelClient, StructuredAnswer, open_model
from alfred_shared.llm.messages import ChatMessage, Completion, ProposedCall, image_part, text_part
from alfred_shared.llm.outage import LlmDown
from alfred_shared.llm.tools import MAX_TOOLS, ToolDefinition, tool_name

__all__ = [
    "MAX_TOOLS",
    "BadAnswer",
    "ChatMessage",
    "Completion",
    "LlmDown",
    "ModelClient",
    "ProposedCall",
    "StructuredAnswer",
    "ToolDefinition",
    "image_part",
    "open_model",
    "text_part",
    "tool_name",
]
