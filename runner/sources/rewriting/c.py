"""C and C++: each gene is a variable, which a constructor fills before any other code runs.

What was worked out from it at compile time is then worked out at start-up.
"""

from collections.abc import Callable, Iterator
from functools import partial

from ....ai.errors import InputError
from ..marks import quoted
from .c_start_up import FIRST_PRIORITY, StartUp
from .c_syntax import Outline
from .draft import Definition, Draft, Drafts, Variables, dependent

# It includes no header, whose names the bot may use for itself or whose macros it may set first.
_PRELUDE = """\
#ifndef TILTYARD_GENES
#define TILTYARD_GENES
#define TILTYARD_TEXT(x) #x
#define TILTYARD_LIBC(prefix, name) __asm__(TILTYARD_TEXT(prefix) name)
#define TILTYARD_FROM(name) TILTYARD_LIBC(__USER_LABEL_PREFIX__, name)
extern char *tiltyard_getenv(const char *) TILTYARD_FROM("getenv");
extern int tiltyard_sscanf(const char *, const char *, ...) TILTYARD_FROM("sscanf");
{variables}
__attribute__((constructor(101))) static void tiltyard_read_genes(void) {{
{readings}
}}
#endif
#line 1
"""
_FLOATS = {"f": ("float", "%f"), "": ("double", "%lf"), "l": ("long double", "%Lf")}
_COMPILE_TIME = ("constexpr", "consteval", "constinit")

# A definition, and what to do to it if it depends on a gene.
Cures = Iterator[tuple[Definition, Callable[[set[str]], None] | None]]


def rewrite_c(drafts: Drafts, variables: Variables) -> None:
    _rewrite(drafts, variables, _in_c)
    assignments = sum(draft.text().count("tiltyard_set_") for draft in drafts.values())
    StartUp(drafts).check_priorities(FIRST_PRIORITY - 1 + assignments)


def rewrite_cpp(drafts: Drafts, variables: Variables) -> None:
    _rewrite(drafts, variables, _in_cpp)
    start_up = StartUp(drafts)
    start_up.check_priorities(start_up.fill_early())


def _rewrite(drafts: Drafts, variables: Variables, cures_in: Callable[[Outline], Cures]) -> None:
    declared, readings, cures = [], [], {}
    for draft in drafts.values():
        for mark in draft.marks:
            variable, literal = variables[mark.name], mark.literal
            name, text = f"tiltyard_gene_{variable}", f'tiltyard_getenv("{variable}")'
            is_float = isinstance(literal.value, float)
            kind, form = _FLOATS[literal.suffix.lower()] if is_float else ("long long", "%lld")
            declared.append(f"static {kind} {name};")
            if literal.is_switch:
                readings.append(f"{name} = *{text} == 't';")
            else:
                readings.append(f'tiltyard_sscanf({text}, "{form}", &{name});')
            # `#if` would take a bare name for 0, but refuses a cast.
            draft.replace(mark.tokens, f"((__typeof__({mark.text})){name})")
        outline = Outline(draft)
        cures |= dict.fromkeys(outline.macros()) | dict(cures_in(outline))
    found = dependent(cures)
    _refuse_spelling(drafts)
    names = {definition.name for definition in found}
    for definition, cure in cures.items():
        if cure and definition in found:
            cure(names)
    for draft in drafts.values():
        draft.head = _PRELUDE.format(variables="\n".join(declared), readings="\n".join(readings))


def _refuse_spelling(drafts: Drafts) -> None:
    """With `#define TEXT(x) #x` and `#define OF(x) TEXT(x)`, `OF(DEPTH)` would spell our code."""
    codes = [draft.code for draft in drafts.values()]
    macros = [code.texts(at + 1, at + 9) for code in codes for at in code.where("define")]
    direct = {
        words[0] for words in macros if words[1:6] == ["(", *words[2:3], ")", "#", *words[2:3]]
    }
    spelling = {w[0] for w in macros if len(w) == 8 and w[4] in direct and w[5:] == w[1:4]}
    marks = (mark for draft in drafts.values() for mark in draft.marks)
    by_name = {mark.name: mark for mark in marks if mark.name in {w[0] for w in macros if w}}
    for code in codes:
        for at in code.where(*spelling):
            if (mark := by_name.get(code[at + 2].text)) and code[at + 3].text == ")":
                raise InputError(
                    f"{mark.place}: {mark.name} cannot be tuned, as {code[at].text} turns it into"
                    f" text at compile time:\n{quoted(code, code[at].line)}"
                )


def _in_c(outline: Outline) -> Cures:
    """C wants a constant in the initialiser of whatever is static."""
    code = outline.code
    for start in outline.statements("=", "extern"):
        specifiers, level = range(start, outline.first_name(start)), outline.level(start)
        if level == "file" or "static" in code.texts(start, specifiers.stop):
            for tokens in outline.declarators(start):
                definition = outline.definition(code[tokens.start].text, tokens, level != "file")
                yield definition, partial(_assign_later, definition, specifiers)


def _assign_later(definition: Definition, specifiers: range, names: set[str]) -> None:
    draft, name, code = definition.draft, definition.name, definition.draft.code
    for at in specifiers:
        draft[at] = "" if code[at].text == "const" else draft[at]
    value = range(code.find(definition.tokens.start, "=", ",", ";") + 1, definition.tokens.stop)
    if not value:  # it is only declared here
        return
    # Were it still constant, say through a typedef, the compiler would go on using the 0.
    same = f"__builtin_types_compatible_p(__typeof__(&{name}), const __typeof__({name}) *)"
    copy = (
        f'_Static_assert(!{same}, "the type of {name} is constant");'
        f" __typeof__({name}) tiltyard_value = {draft.in_one_line(value)};"
        f" __builtin_memcpy((void *)&{name}, &tiltyard_value, sizeof {name});"
    )
    end = code.find(value.start, ";")
    if definition.scope:
        once = "tiltyard_once"
        later = f" {{ static int {once}; if (!{once}) {{ {once} = 1; {copy} }} }}"
    else:  # the counter keeps the order of the text
        order = "__attribute__((constructor(102 + __COUNTER__)))"
        later = f" {order} static void tiltyard_set_{name}(void) {{ {copy} }}"
    draft[end] += later
    _zero(draft, value, names)


def _zero(draft: Draft, value: range, names: set[str]) -> None:
    """Keeps the shape of an initialiser, which may be what gives an array its size."""
    code, start = draft.code, value.start
    if (equals := code.find(start, "=", ",", ";")) < value.stop:  # a designator's
        start = equals + 1
    if code[start].text == "{":
        while (start := start + 1) < value.stop - 1:
            _zero(draft, range(start, start := code.find(start, ",")), names)
    elif draft.is_marked(value) or names & {*code.texts(start, value.stop)}:
        draft.replace(range(start, value.stop), "0")


def _in_cpp(outline: Outline) -> Cures:
    """C++ initialises at start-up whatever does not ask for compile time."""
    code, draft = outline.code, outline.draft
    for at in code.where("static_assert", "constexpr"):
        if code[at + 1].text == "(":  # or `if constexpr`
            whole = range(at, code.closer(at + 1) + 1)
            gone = whole if code[at].text == "static_assert" else whole[:1]
            yield outline.definition("", whole), lambda _, gone=gone: draft.replace(gone)
    for start in outline.statements("const", *_COMPILE_TIME):
        name, level = outline.first_name(start), outline.level(start)
        specifiers, words = range(start, name), {*code.texts(start, name)}
        brace = code.find(name, "{", ";") if code[name + 1].text == "(" else name
        if code[name].text == "operator" or code[brace].text == "{":
            if words & {*_COMPILE_TIME}:
                body = range(name, code.closer(code.find(name, "{", ";")))
                yield outline.definition(code[name].text, body), partial(_inline, draft, specifiers)
        elif words & {"const", *_COMPILE_TIME}:
            declarators = list(outline.declarators(start))
            if level == "class" and "inline" not in words and len(declarators[0]) == 1:
                continue  # it is defined outside its class
            for tokens in declarators:
                alone = len(declarators) == 1 and len(tokens) <= 4 and draft.is_marked(tokens)
                own = code[tokens.start].text
                definition = outline.definition(own, tokens, level == "block", types=words)
                yield definition, partial(_at_start_up, draft, specifiers, level, alone)
    for mark in draft.marks:  # a member's default is part of every `constexpr` object of its class
        at = mark.tokens.start
        if outline.level(at) == "class" and "static" not in code.texts(outline.start(at), at):
            head = code.texts(outline.start(code.parent(at)), code.parent(at))
            name = head[head.index(":") - 1] if ":" in head else head[-1]
            yield outline.definition(name, mark.tokens), None


def _inline(draft: Draft, specifiers: range, _: set[str]) -> None:
    words = draft.code.texts(specifiers.start, specifiers.stop)
    for at, word in zip(specifiers, words, strict=True):
        if word in _COMPILE_TIME:
            draft[at] = "" if "inline" in words else "inline"


def _at_start_up(draft: Draft, specifiers: range, level: str, alone: bool, _: set[str]) -> None:
    """`alone` is for one variable whose value is the marked literal."""
    words = draft.code.texts(specifiers.start, specifiers.stop)
    wanted = ["const"] if "constexpr" in words else []
    if level == "class" and "static" in words:
        wanted.append("inline")
    if level == "block" and (alone or "constexpr" in words):  # lambdas use it without a capture
        wanted.append("static")
    keywords = [at for at in specifiers if draft.code[at].text in ("const", *_COMPILE_TIME)]
    for at in keywords:
        kept = ["const"] if draft.code[at].text == "const" else []
        draft[at] = " ".join([w for w in wanted if w not in words and at == keywords[0]] + kept)
