"""Small specs for tests."""

import json

from jsonschema import Draft202012Validator
from referencing import Registry

from alfred_operator.catalog import load_spec


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def obj(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def body(schema, media_type="application/json", **more):
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema, **more}}}}


def spec(paths, schemas=None, **top):
    return {
        "openapi": "3.0.3",
        "info": {"title": "Ledger", "version": "1"},
        "paths": paths,
        "components": {"schemas": schemas or {}},
        **top,
    }


def save(folder, document, name="spec.json"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(document if isinstance(document, str) else json.dumps(document))
    return str(path)


def operation(folder, node, schemas=None, path="/things", **top):
    document = spec({path: {"post": {"operationId": "op", **node}}}, schemas, **top)
    return load_spec(save(folder, document)).operation("op")


def body_schema(folder, schema, schemas=None, **top):
    return operation(folder, body(schema), schemas, **top).schemas["body"]


def accepts(schema, value):
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema, registry=Registry()).is_valid(value)


TEXT = {"type": "string"}
