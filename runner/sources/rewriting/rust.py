"""Rust: a `const` or `static` that depends on a gene becomes a function, and each use a call."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

from ..tokens import Code
from .draft import Definition, Draft, Drafts, Variables, dependent, reached

_ONCE = "static TILTYARD_ONCE: ::std::sync::Once = ::std::sync::Once::new();"
# Passing the literal leaves its type to be inferred as it was.
_GENE = (
    f"{{{{ fn gene<T: ::std::str::FromStr + Copy>(_: T) -> T {{{{ {_ONCE}"
    " static mut TILTYARD_BITS: u128 = 0;"
    " unsafe {{ let bits = ::std::ptr::addr_of_mut!(TILTYARD_BITS) as *mut T;"
    ' TILTYARD_ONCE.call_once(|| *bits = ::std::env::var("{variable}").unwrap().parse().ok()'
    '.expect("the gene {variable} does not fit its type")); *bits }} }} gene({literal}) }}'
)
_KEPT = (
    f"{{ {_ONCE} static mut TILTYARD_AT: usize = 0;"
    " TILTYARD_ONCE.call_once(|| { let tiltyard_value: TYPE =",
    "; unsafe { TILTYARD_AT = Box::into_raw(Box::new(tiltyard_value)) as usize } });"
    " unsafe { BORROW(TILTYARD_AT as *mut TYPE) } }",
)
_PRIMITIVE = re.compile(r"[iuf](8|16|32|64|128|size)|bool|char")
_CAPTURED = re.compile(r"\{\{|\{(\w+)(?=\s*[:}])|(\w+)\$")


def rewrite_rust(drafts: Drafts, variables: Variables) -> None:
    variants = {pair for draft in drafts.values() for pair in _variants(draft.code)}
    uses = {draft: _uses(draft.code, variants) for draft in drafts.values()}
    aliases = [alias for draft in uses for alias in _aliases(draft)]
    definitions = [each for draft in uses for each in _definitions(draft, uses[draft])]
    items = [each for each in definitions if each.draft.code[each.tokens.start + 1].text != "fn"]
    items = [each for each in items if each.draft.code[each.tokens.start].text != "macro_rules"]
    found = dependent([*definitions, *aliases])
    for function in found - {*items, *aliases}:
        if function.draft.code[function.tokens.start].text == "const":
            function.draft[function.tokens.start] = ""
    by_name = defaultdict(list)
    for item in found & {*items}:
        by_name[item.name].append(item)
    originals = {alias.name: alias.draft.code[alias.tokens.start].text for alias in aliases}
    for name in originals:
        for original in reached([name], lambda name: [originals.get(name, name)]) - {name}:
            by_name[name] += by_name.get(original, [])

    def is_meant(name: str, draft: Draft, at: int) -> bool:
        return any(item.reaches(draft, at) for item in by_name.get(name, ()))

    # A use does not tell which of two constants of one name it means, so both become functions.
    changed = [item for item in items if is_meant(item.name, item.draft, item.tokens.start)]
    places = {item.name for item in changed if _is_place(item)}
    places |= {name for name, meant in by_name.items() if any(m.name in places for m in meant)}
    for draft, used in uses.items():
        for mark in draft.marks:
            gene = _GENE.format(variable=variables[mark.name], literal=mark.text)
            draft.replace(mark.tokens, gene)
        for at in used:
            if is_meant(name := draft.code[at].text, draft, at):
                _call(draft, at, name in places)
        for at, name in _captures(draft.code):
            if is_meant(name, draft, at):
                _add_argument(draft, at, f"{name} = {'*' if name in places else ''}{name}()")
    for item in changed:
        _make_function(item, item.name in places)


def _variants(code: Code) -> Iterator[tuple[str, str]]:
    for at in code.where("enum"):
        body = code.find(at, "{")
        for inner in range(body + 1, code.closer(body)):
            if code.parent(inner) == body and code[inner - 1].text in ("{", ",", "]"):
                yield code[at + 1].text, code[inner].text


def _aliases(draft: Draft) -> Iterator[Definition]:
    """As in `use search::WIDTH as BEAM;`."""
    code = draft.code
    for start in code.where("use"):
        for at in range(start, code.find(start, ";")):
            if code[at].text == "as" and code[at + 1].text != "_":
                yield Definition(
                    draft, code[at + 1].text, range(at - 1, at + 2), [code[at - 1].text]
                )


def _uses(code: Code, variants: set[tuple[str, str]]) -> set[int]:
    """The words that may stand for a constant or a function of the bot's own."""
    imports = {n for at in code.where("use") for n in range(at, code.find(at, ";"))}
    # The bot may have a module `consts` of its own.
    has_std_consts = any(
        code[at].text == "consts"
        and _PRIMITIVE.fullmatch(code[at - 2].text)
        and code[at + 1].text != "::"
        for at in imports
    )

    def is_use(at: int) -> bool:
        before, owner, after = code[at - 1].text, code[at - 2].text, code[at + 1].text
        if before == "::":
            is_std = owner == "consts" and (
                has_std_consts or _PRIMITIVE.fullmatch(code[at - 4].text)
            )
            library = _PRIMITIVE.fullmatch(owner) or is_std or owner == "Duration"
            return not (library or (owner, code[at].text) in variants)
        if (
            before in ("{", ",", "]")
            and (code[code.parent(at) - 1].text, code[at].text) in variants
        ):
            return code[code.parent(at) - 2].text != "enum"
        is_label = after == ":" or (before == "," and after == "=")
        return not is_label and (before != "." or after == "(")

    words = (at for at, token in enumerate(code.tokens) if token.kind == "word")
    return {at for at in words if at not in imports and is_use(at)}


def _definitions(draft: Draft, uses: set[int]) -> Iterator[Definition]:
    code = draft.code
    bodies = {code.find(at, "{", ";") for at in code.where("fn")}
    for at in code.where("const", "static", "macro_rules"):
        outer = code.parent(at)
        name = at + 1 + (code[at + 1].text in ("mut", "fn", "!"))
        if code[name - 1].text in ("fn", "!"):
            end = code.closer(code.find(name, "{"))
        elif code[name + 1].text != ":" or code[at - 1].text in ("<", ",", "'"):
            continue
        elif code[outer - 1].text == "!" or code[outer - 1].kind == "string":
            continue  # `thread_local!` and `extern "C"` are not worked out beforehand
        else:
            end = code.find(name, ";")
        mentions = {code[n].text for n in range(name + 1, end) if n in uses}
        scope = range(outer, code.closer(outer)) if outer in bodies else None
        yield Definition(draft, code[name].text, range(at, end + 1), mentions, scope)


def _parts(item: Definition) -> tuple[int, int, int]:
    """Its colon, its equals sign and its semicolon. A trait's may have no value."""
    code, start = item.draft.code, item.tokens.start
    return code.find(start, ":"), code.find(start, "=", ";"), item.tokens[-1]


def _is_place(item: Definition) -> bool:
    """Whether it is made once and then referred to, as a table must be, and not at each use."""
    code, (colon, equals, end) = item.draft.code, _parts(item)
    kind = code[colon + 1].text
    calls = any(code[at].kind == "word" and code[at + 1].text == "(" for at in range(equals, end))
    is_static = code[item.tokens.start].text == "static"
    is_large = kind in ("[", "&") or (calls and not _PRIMITIVE.fullmatch(kind))
    return is_static or (is_large and not _is_generic(item))


def _is_generic(item: Definition) -> bool:
    """Whether it may have a value for each type of its `impl` or trait. A place has only one."""
    code = item.draft.code
    start = brace = code.parent(item.tokens.start)
    while start > 0 and code[start - 1].text not in (";", "{", "}"):
        start -= 1
    head = code.texts(start, brace)
    is_generic = "trait" in head or ("impl", "<") in itertools.pairwise(head)
    return is_generic and bool({*item.mentions} & {"Self", *(w for w in head if w[0].isupper())})


def _call(draft: Draft, at: int, is_place: bool) -> None:
    draft[at] += "()"
    if is_place:
        draft[at] += ")"
        while draft.code[at - 1].text == "::":
            at -= 2
        draft[at] = f"(*{draft[at]}"


def _captures(code: Code) -> Iterator[tuple[int, str]]:
    """The names that format strings take from around them, as in `println!("{DEPTH}")`."""
    for at, token in enumerate(code.tokens):
        if token.kind == "string" and code[(outer := code.parent(at)) - 1].text == "!":
            rest = range(at, code.closer(outer))
            given = {code[n].text for n in rest if code[n + 1].text == "="}
            names = {whole or width for whole, width in _CAPTURED.findall(token.text)}
            yield from ((at, name) for name in sorted(names - given))


def _add_argument(draft: Draft, at: int, text: str) -> None:
    last = draft.code.closer(draft.code.parent(at)) - 1
    draft[last] += f"{'' if draft[last].endswith(',') else ','} {text}"


def _make_function(item: Definition, is_place: bool) -> None:
    draft, code, (colon, equals, end) = item.draft, item.draft.code, _parts(item)
    if item.name == "_":  # an assertion
        draft.replace(item.tokens)
        return
    for at in range(colon, equals):
        if code[at].text == "&" and code[at + 1].text != "'":
            draft[at] = "&'static "
    kind = draft.in_one_line(range(colon + 1, equals))
    is_mutable = code[item.tokens.start + 1].text == "mut"
    pointer, borrow = ("*mut ", "") if is_mutable else ("&'static ", "&*")
    draft.replace(range(item.tokens.start, colon - 1), "fn")
    draft[colon] = f"() -> {pointer * is_place}"
    if equals < end:
        kept = (part.replace("BORROW", borrow).replace("TYPE", kind) for part in _KEPT)
        opening, closing = kept if is_place else "{}"
        if is_place and code[equals + 1].text == "&":
            draft[equals + 1], closing = "&*Box::leak(Box::new(", f")){closing}"
        draft[equals], draft[end] = opening, closing
