"""JSON Schemas and an AsyncAPI document of the public topics, made from the models."""

import json
from importlib.metadata import version

from pydantic.json_schema import models_json_schema

from alfred_shared.contracts.base_model import Json, Model
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import (
    Attachment,
    DeadLetter,
    Progress,
    Request,
    Result,
)

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_SCHEMAS = "#/components/schemas/"
_MODELS: dict[str, type[Model]] = {
    "request": Request,
    "result": Result,
    "progress": Progress,
    "dead-letter": DeadLetter,
}
# What Alfred does on each topic, and with which messages.
_CHANNELS = {
    Topic.REQUESTS: ("receive", ["Request"]),
    Topic.DOCUMENTS: ("receive", ["CloudEvent", "S3Notification"]),
    Topic.RESULTS: ("send", ["Result"]),
    Topic.PROGRESS: ("send", ["Progress"]),
    Topic.DEAD_LETTERS: ("send", ["DeadLetter"]),
}
_TEXT = {"type": "string"}
_HEADERS = {"type": "object", "properties": {"correlation_id": _TEXT, "traceparent": _TEXT}}
# Other standards define these two, so only what Alfred reads of them is described.
_FOREIGN = {
    "CloudEvent": {
        "description": "CloudEvents 1.0. In binary mode the attributes are ce_ headers.",
        "type": "object",
        "required": ["specversion", "id", "source", "type"],
        "properties": {
            "specversion": {"const": "1.0"},
            **dict.fromkeys(("id", "source", "type", "subject", "dataref", "data_base64"), _TEXT),
            "data": {"type": "object", "properties": dict.fromkeys(Attachment.model_fields, _TEXT)},
        },
    },
    "S3Notification": {
        "description": "Each record needs eventName, s3.bucket.name and s3.object.key.",
        "type": "object",
        "required": ["Records"],
        "properties": {
            "Records": {"type": "array", "items": {"required": ["eventName", "s3"]}},
        },
    },
}


def asyncapi() -> Json:
    _, found = models_json_schema(
        [(model, "validation") for model in _MODELS.values()], ref_template=_SCHEMAS + "{model}"
    )
    channels, operations = {}, {}
    for topic, (action, names) in _CHANNELS.items():
        key = topic.removeprefix("alfred.")
        messages = {n: {"headers": _HEADERS, "payload": {"$ref": _SCHEMAS + n}} for n in names}
        channels[key] = {"address": str(topic), "messages": messages}
        operations[key] = {"action": action, "channel": {"$ref": f"#/channels/{key}"}}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Alfred", "version": version("alfred")},
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": operations,
        "components": {"schemas": found["$defs"] | _FOREIGN},
    }


def files() -> dict[str, str]:
    """Return the content of each generated file, by file name."""
    documents = {"asyncapi.json": asyncapi()} | {
        f"{name}.schema.json": {"$schema": _DIALECT, **model.model_json_schema()}
        for name, model in _MODELS.items()
    }
    return {name: json.dumps(content, indent=2) + "\n" for name, content in documents.items()}
