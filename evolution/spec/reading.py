"""Reading the small files that users write, and explaining what is wrong with them."""

import json
import tomllib
import typing
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ...ai.errors import InputError, unknown

MAX_BYTES = 2**20
M = TypeVar("M", bound=BaseModel)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_BYTES >> 20} MiB. Is it the right file?"
        )
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error


def validated(model: type[M], given: Any, where: str = "") -> M:
    """The model, or an `InputError` that says what to change. `where` starts the message."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, but the spelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise InputError(f"{where}{': ' if where else ''}{_explain(model, fault)}") from None


def _explain(model: type[BaseModel], fault: Any) -> str:
    # Pydantic adds the names of a union's types to the path; those mean nothing to a user.
    *outer, key = [p for p in fault["loc"] if p not in ("bool", "int", "float", "str")] or [""]
    path = ".".join(str(part) for part in (*outer, key))
    if fault["type"] == "extra_forbidden":
        inside = f"[{'.'.join(map(str, outer))}]: " if outer else ""
        return f"{inside}{unknown('key', str(fault['loc'][-1]), _keys(model, outer))}"
    if fault["type"] == "missing":
        return f"`{path}` is missing"
    if fault["type"] == "value_error":
        return f"{path}{': ' if path else ''}{fault['ctx']['error']}"
    if fault["loc"][-1:] == ("bool",):
        return f"{path} is {fault['input']!r:.80}, but must be a finite number, text, true or false"
    reason = fault["msg"].replace("Input should", "must").partition(" or instance of")[0]
    return f"{path or 'it'} is {fault['input']!r:.80}, but {reason[0].lower()}{reason[1:]}"


def _keys(model: type[BaseModel], path: list[Any]) -> list[str]:
    parts = iter(path)
    for part in parts:
        annotation = model.model_fields[part].annotation
        if typing.get_origin(annotation) is dict:  # the next part is a name of the user's
            next(parts)
        model = next(t for t in (annotation, *typing.get_args(annotation)) if _is_model(t))
    return [field.alias or name for name, field in model.model_fields.items() if not field.exclude]


def _is_model(annotation: Any) -> typing.TypeGuard[type[BaseModel]]:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {}
    for key, value in pairs:
        if key in fields and fields[key] != value:
            raise ValueError(f"{key!r} stands twice, with different values")
        fields[key] = value
    return fields
