"""Takes a property out of a self-contained schema, because something else supplies it."""

from collections.abc import Sequence

from alfred_shared.contracts.base_model import Json
from alfred_shared.schema.composition import Schema, resolve

_COMBINATORS = ("allOf", "oneOf", "anyOf")


def without(schema: Schema, steps: Sequence[str]) -> Schema:
    """Return a copy without the property at `steps`. Other uses of its definition keep it."""

    def prune(node: Json, steps: Sequence[str]) -> Json:
        if not isinstance(node, dict):
            return node
        pruned, step, rest = dict(node), steps[0], steps[1:]
        for key in _COMBINATORS:
            if key in node:
                pruned[key] = [prune(part, steps) for part in node[key]]
        target = resolve(schema, node["$ref"]) if "$ref" in node else None
        if (part := prune(target, steps)) != target:
            del pruned["$ref"]
            pruned = {**pruned, "allOf": [*pruned.get("allOf", ()), part]} if pruned else part
        properties = node.get("properties", {})
        if not rest:
            if step in properties:
                pruned["properties"] = {k: v for k, v in properties.items() if k != step}
            if step in node.get("required", ()):
                pruned["required"] = [name for name in node["required"] if name != step]
        elif step in properties:
            pruned["properties"] = {**properties, step: prune(properties[step], rest)}
        elif "items" in node and (step == "*" or step.isdecimal()):
            pruned["items"] = prune(node["items"], rest)
        return pruned

    return prune(schema, steps) if steps else schema
