"""Applies an OpenAPI Overlay to a spec's main document."""

import jsonpath
import msgspec

from alfred_operator.catalog.nodes import SpecError, as_dict, as_text
from alfred_shared.contracts.base_model import Json


def overlaid(spec: dict[str, Json], overlay: Json) -> dict[str, Json]:
    actions = as_dict(overlay).get("actions")
    if "overlay" not in as_dict(overlay) or not isinstance(actions, list):
        raise SpecError("an overlay needs the keys overlay and actions")
    # YAML aliases share nodes, and a change to one place must not show in another.
    changed: dict[str, Json] = _copy(spec)
    for index, action in enumerate(actions):
        try:
            _apply(changed, as_dict(action))
        except SpecError as error:
            raise SpecError(f"actions.{index}: {error}") from error
    return changed


def _copy(value: Json) -> Json:
    return msgspec.json.decode(msgspec.json.encode(value))


def _apply(spec: dict[str, Json], action: dict[str, Json]) -> None:
    matches = _select(spec, action.get("target"))
    if action.get("remove") is True:
        # From the back, so that the indexes of a list's other matches stay true.
        for match in sorted(matches, key=lambda match: match.parts, reverse=True):
            del _holder(match)[match.parts[-1]]
        return
    if "copy" in action:
        sources = _select(spec, action["copy"])
        if len(sources) > 1:
            raise SpecError("copy must select one node")
        update = _copy(sources[0].obj)
    elif "update" in action:
        update = action["update"]
    else:
        raise SpecError("give update, copy or remove: true")
    for match in matches:
        if isinstance(match.obj, list):
            match.obj.extend(_copy(update if isinstance(update, list) else [update]))
        elif isinstance(match.obj, dict) != isinstance(update, dict):
            raise SpecError("an object can be updated only with an object")
        elif isinstance(match.obj, dict):
            _merge(match.obj, _copy(update))
        else:
            _holder(match)[match.parts[-1]] = _copy(update)


def _select(spec: dict[str, Json], query: Json) -> list[jsonpath.JSONPathMatch]:
    if not as_text(query).startswith("$"):
        raise SpecError("target must be a JSONPath that begins with $")
    try:
        matches = {match.parts: match for match in jsonpath.finditer(query, spec)}
    except jsonpath.JSONPathError as error:
        raise SpecError(f"{query} is not a valid JSONPath: {error.message}") from error
    if not matches:
        # The standard lets this pass, but a fix that silently stops applying books wrong values.
        raise SpecError(f"{query} matches nothing in the spec")
    return list(matches.values())


def _holder(match: jsonpath.JSONPathMatch) -> Json:
    if match.parent is None:
        raise SpecError("the whole spec cannot be removed")
    return match.parent.obj


def _merge(target: dict[str, Json], update: dict[str, Json]) -> None:
    for key, value in update.items():
        old = target.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            _merge(old, value)
        elif isinstance(old, list) and isinstance(value, list):
            old.extend([item for item in value if item not in old])
        else:
            target[key] = value
