"""Writes what Alfred remembers of a request's keys and words into the profile."""

import glob
import json
import re
from pathlib import Path
from textwrap import indent

import yaml

from alfred.actions.session import reading
from alfred_shared.config.loader import config_path, load_config
from alfred_shared.config.yaml12 import YamlError, parse_yaml
from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import Refused
from alfred_shared.storage.memories import recall_pairings, recall_under


async def save_memories(api: str) -> tuple[Path, dict[str, Json]]:
    """Return the configuration's path and the profile keys that were written to it."""
    async with reading() as session:
        settings, database = session.context.settings, session.context.database
        path, profile = config_path(settings), load_config(settings).apis.get(api)
        if path is None or profile is None:
            raise Refused("unknown_api", f"The configuration has no API named {api!r}.")
        pairings, ignore = dict(profile.pairings), {k: [*v] for k, v in profile.ignore.items()}
        keys = await recall_under(database, "pairing", api, "")
        for operation in sorted({re.split(" (?:field|word) ", key)[0] for key in keys}):
            known = await recall_pairings(database, api, operation)
            pairings[operation] = known | profile.pairings.get(operation, known)
        for key in await recall_under(database, "ignored", api, ""):
            part, operation, name = (*key.split(":", 2), "", "")[:3]
            if part in ("data", "facts") and glob.escape(name) not in ignore.get(operation, ()):
                ignore.setdefault(operation, []).append(glob.escape(name))
    listed = {name: each.model_dump(exclude_defaults=True) for name, each in pairings.items()}
    saved = {key: value for key, value in (("pairings", listed), ("ignore", ignore)) if value}
    if not saved:
        raise Refused("unknown_memory", f"No pairing or ignored key of {api} is remembered.")
    text = path.read_text("utf-8-sig")
    for key, value in saved.items():
        text = with_key(text, api, key, value)
    path.write_text(text, "utf-8")
    return path, saved


def with_key(text: str, api: str, key: str, value: Json) -> str:
    """Return the configuration with one key of a profile set. All other text stays as it is."""
    profile = _member(_member(yaml.compose(text, yaml.BaseLoader), "apis")[1], api)[1]
    name, old = _member(profile, key)
    first = name or profile.value[0][0]
    margin = " " * first.start_mark.column
    if profile.flow_style:
        entry, gap = f'"{key}": {json.dumps(value, ensure_ascii=False)}', ", "
    else:
        block = yaml.safe_dump({key: value}, allow_unicode=True, sort_keys=False)
        entry, gap = indent(block, margin).strip(), f"\n{margin}"
    start = first.start_mark.index
    changed = text[:start] + entry + (text[_end(old) :] if name else gap + text[start:])
    wanted = parse_yaml(text.encode(), unique_keys=True)
    wanted["apis"][api] = wanted["apis"][api] | {key: value}
    try:
        if parse_yaml(changed.encode(), unique_keys=True) == wanted:
            return changed
    except YamlError:
        pass
    raise Refused(
        "bad_config", f"Alfred cannot edit {key} of {api}. Set it to {json.dumps(value)}."
    )


def _member(mapping: Json, key: str) -> tuple[Json, Json]:
    """Return the nodes of a key and its value, or two Nones."""
    return next((pair for pair in mapping.value if pair[0].value == key), (None, None))


def _end(node: Json) -> int:
    """Return where a node's text ends. A block's own mark lies after the comments that follow."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return int(node.end_mark.index)
    last = node.value[-1]
    return _end(last[1] if isinstance(node, yaml.MappingNode) else last)
