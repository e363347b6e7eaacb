"""A genome's values as text: a header, variables, flags, or OpenBench's parameters."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from ..ai.arrays import loose, unpacked
from ..ai.errors import InputError
from ..ai.genes import Value, spell
from ..evolution.display import printable

INT_RANGE = range(-(2**31) + 1, 2**31)
LONG_RANGE = range(-(2**63) + 1, 2**63)
KINDS = ("bool", "const char*", "int", "long long", "double")  # an array takes the last that it has
USUAL_R_END = 0.002  # as OpenBench's form has it

Genes = Mapping[str, Any]
Names = Mapping[str, str]  # by gene


def cpp_header(genes: Genes, names: Names) -> Iterator[str]:
    yield "#pragma once\n"
    for gene, value in genes.items():
        kind, declared, remark = _declaration(gene, names[gene], value)
        yield f"constexpr {kind} {declared};{remark}"


def c_header(genes: Genes, names: Names) -> Iterator[str]:
    """An int is an `enum`, so that it can size an array or label a case."""
    yield "#pragma once\n#include <stdbool.h>\n"
    for gene, value in genes.items():
        kind, declared, remark = _declaration(gene, names[gene], value)
        if kind == "int" and not isinstance(value, list):
            yield f"enum {{ {declared} }};{remark}"
        else:
            constant = f"{kind} const" if kind.endswith("*") else f"const {kind}"
            yield f"static {constant} {declared};{remark}"


def variables(genes: Genes, names: Names) -> Iterator[str]:
    return (f"{names[gene]}={shlex.quote(text)}" for gene, text in _texts(genes).items())


def flags(genes: Genes, names: Names) -> Iterator[str]:
    yield " ".join(shlex.join([f"--{names[gene]}", text]) for gene, text in _texts(genes).items())


def openbench_lines(genes: Genes, specs: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    """`specs` are a run's, by gene. A choice is no parameter of SPSA, and is left out."""
    for name, value in loose(genes).items():
        if name not in specs or printable(name) != name or {*",\n"} & {*name}:
            raise InputError(f"{name!r} has no bounds in its run, or is no name for OpenBench")
        if not (spec := specs[name])["choices"]:
            width = spec.get("c_end") or (spec["max"] - spec["min"]) / 20
            width = max(width, 0.5) if spec["type"] == "int" else width
            numbers = value, spec["min"], spec["max"], width, spec.get("r_end") or USUAL_R_END
            yield ", ".join([name, spec["type"], *(f"{number:.15g}" for number in numbers)])


def _texts(genes: Genes) -> dict[str, str]:
    return {g: ",".join(map(spell, loose({g: value}).values())) for g, value in genes.items()}


def _declaration(gene: str, name: str, value: Any) -> tuple[str, str, str]:
    """Its type, its name with its value, and a comment with the gene's name if that differs."""
    shape, items = unpacked(gene, value)
    kind, sizes = max(map(_kind, items), key=KINDS.index), "".join(f"[{n}]" for n in shape)
    remark = f"  // {json.dumps(gene)}" if name != gene else ""
    return kind, f"{name}{sizes} = {_literal(value, kind)}", remark


def _kind(value: Value) -> str:
    if type(value) is int and value in LONG_RANGE:
        return "int" if value in INT_RANGE else "long long"
    return {bool: "bool", str: "const char*"}.get(type(value), "double")


def _literal(value: Value | list[Any], kind: str, indent: str = "") -> str:
    if not isinstance(value, list):
        text = json.dumps(value, ensure_ascii=False).replace("??", "?\\?")  # or a trigraph begins
        return f"{text}.0" if kind == "double" and type(value) is int else text
    parts = [_literal(part, kind, f"{indent}    ") for part in value]
    if isinstance(value[0], list):
        return "{\n" + "".join(f"{indent}    {part},\n" for part in parts) + indent + "}"
    return "{" + ", ".join(parts) + "}"
