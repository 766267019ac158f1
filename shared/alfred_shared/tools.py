"""Tools written in Python: one decorated function with one pydantic model as its argument."""

import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar, get_type_hints, overload

from pydantic import BaseModel

from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.errors import UsageError

F = TypeVar("F", bound=Callable[..., Any])

_MARK = "__alfred_read_only__"


class ToolRefused(Exception):
    """Raise this before changing anything. The call is then `failed`, with your message."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    read_only: bool
    function: Callable[[Any], Any]

    def schema(self) -> Json:
        """Return the arguments as JSON Schema 2020-12."""
        return self.arguments.model_json_schema()


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(*, read_only: bool = False) -> Callable[[F], F]: ...
def tool(function: F | None = None, /, *, read_only: bool = False) -> F | Callable[[F], F]:
    """Offer a function, sync or async, as a tool. Its docstring is the description.

    A tool counts as a write, and waits for approval, unless it is declared `read_only`.
    """

    def mark(function: F) -> F:
        setattr(function, _MARK, read_only)
        return function

    return mark if function is None else mark(function)


def load_tools(path: str | Path) -> Mapping[str, Tool]:
    """Return the tools of a Python file, by name. The file is run once in a process."""
    return _load(Path(path).resolve())


@cache
def _load(path: Path) -> Mapping[str, Tool]:
    spec = spec_from_file_location(f"alfred_tools_{digest(str(path))[:12]}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise UsageError("bad_tools", f"{path} is not a Python file.")
    # Pydantic and dataclasses resolve annotations through sys.modules.
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
        marked = [f for f in vars(module).values() if inspect.isfunction(f) and hasattr(f, _MARK)]
        tools = {function.__name__: _describe(function) for function in marked}
    except Exception as error:
        raise UsageError("bad_tools", f"{path}: {type(error).__name__}: {error}") from error
    if not tools:
        raise UsageError("bad_tools", f"{path} has no function decorated with @tool.")
    return tools


def _describe(function: Callable[[Any], Any]) -> Tool:
    name, hints = function.__name__, get_type_hints(function)
    match [hints.get(parameter) for parameter in inspect.signature(function).parameters]:
        case [type() as arguments] if issubclass(arguments, BaseModel):
            description = inspect.getdoc(function)
        case _:
            raise TypeError(f"the tool {name} must take one argument, a pydantic model")
    if not description:
        raise TypeError(f"the tool {name} needs a docstring, which describes it to the model")
    return Tool(name, description, arguments, getattr(function, _MARK), function)
