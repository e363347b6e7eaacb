"""The environment variables that a program may read. No tracer sees that, so its code must tell."""

import hashlib
import os
import re
from collections.abc import Iterable

# These say where, when and by whom a command is typed, or are Tiltyard's and Ray's own.
_OF_SESSION = re.compile(
    r"_|USER(NAME)?|LOGNAME|NAME|HOST(NAME|TYPE)?|SHLVL|LANG(UAGE)?|TZ|DISPLAY|LINES|COLUMNS|EDITOR"
    r"|VISUAL|PAGER|MAIL|\w*(TERM|COLOR|PROXY|PATH|HOME)\w*|RUST_BACKTRACE|PYTHON\w+|TMUX\w*"
    r"|(TILTYARD|RAY|LC|SSH|XDG|DBUS|VSCODE|PYTEST)_\w+",
    re.IGNORECASE,
)
_SCRIPT = re.compile(r"\.(py|[cm]?js|ts|rb|pl|lua|sh|[ch](c|h|pp|xx)?|rs|java|kt|cs|go)$")
# How programs, Java's classes and Python's pickles begin.
_BINARY = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\x80\x04", b"\x80\x05")
# A shorter name would stand in any large program by chance.
SHORTEST_IN_BINARY = 4


def variables_named_in(files: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    """As `$NAME`, with the hash of its value. A path counts only by the files that it leads to."""
    names = {
        name
        for name, value in os.environ.items()
        if name.isidentifier() and not _OF_SESSION.fullmatch(name) and value[:1] not in ("", "/")
    }
    found = set[str]()
    for file, code in files:
        is_binary = code.startswith(_BINARY)
        if is_binary or _SCRIPT.search(file) or code.startswith(b"#!"):
            found |= {name for name in names - found if _is_named(name.encode(), code, is_binary)}
    return {f"${name}": hash_of_variable(f"${name}") for name in sorted(found)}


def hash_of_variable(name: str) -> str:
    """Of `$NAME`. It is empty if that is not set."""
    value = os.environb.get(os.fsencode(name[1:]))
    return "" if value is None else hashlib.sha256(value).hexdigest()[:16]


def _is_named(name: bytes, code: bytes, is_binary: bool) -> bool:
    if is_binary:  # Rust's strings follow each other with nothing between them
        alone = rb"%b(?<![A-Z_]%b)(?![A-Z0-9_])" % (name, name)
        return len(name) >= SHORTEST_IN_BINARY and bool(re.search(alone, code))
    quoted = rb"""["']%b["']|(\$\{?|\$ENV\{|\benv\.)%b\b""" % (name, name)
    return name in code and bool(re.search(quoted, code))
