"""A fork server: a bot's own Python, which has started once, and forks for each game.

It never runs the bot's own code, so every game starts from the same state. Its argument is the
bot's script, and its stdin a socket. It must run on Python 3.8, and imports next to nothing.
"""

import _socket
import gc
import marshal
import os
import sys

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from types import CodeType

READY = b"ready"
HEADER = 4  # a request begins with its length, and a reply is a process id
STREAMS = 3
MOST_CODES = 32
ONLY_AST = 1024  # `ast.PyCF_ONLY_AST`
# These read no gene and start no thread as they are imported. `random` is seeded anew by a fork.
PRELOADED = (
    "array bisect collections copy dataclasses enum functools heapq itertools json math numpy"
    " operator random re statistics string time typing"
)

_codes: "dict[tuple[bytes, str], CodeType]" = {}


def preload(script: str) -> bool:
    """Import what the script would, before it does anything else. False if a fork would differ."""
    before, places = set(sys.modules), [sys.executable, *sys.path[1:]]
    is_in_folder = any(f"{place}/".startswith(f"{os.getcwd()}/") for place in places)
    if is_in_folder or getattr(sys.flags, "safe_path", False):  # each genome has its own folder
        return False
    del sys.path[0]
    os.chdir("/")
    for name in leading_imports(script):
        if name.partition(".")[0] in PRELOADED.split():
            __import__(name)
    own = {name.partition(".")[0] for name in os.listdir(os.path.dirname(os.path.realpath(script)))}
    return own.isdisjoint({*sys.modules} - before | {"_socket"})


def leading_imports(script: str) -> "list[str]":
    names = []
    for node in vars(compile(_read(script), script, "exec", ONLY_AST))["body"]:
        kind, fields = type(node).__name__, vars(node)
        if kind == "Import":
            names += [alias.name for alias in fields["names"]]
        elif kind == "ImportFrom":
            names.append("." * fields["level"] + (fields["module"] or ""))
        elif type(fields.get("value")).__name__ != "Constant" or kind != "Expr":  # no docstring
            break
    return names


def code_of(script: str) -> "CodeType":
    """The server asks first, so that a script is compiled once for all the games in a folder."""
    key = _read(script), script
    if key not in _codes:
        if len(_codes) >= MOST_CODES:
            _codes.clear()
        _codes[key] = compile(key[0], script, "exec", dont_inherit=True)
    return _codes[key]


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def serve(worker: _socket.socket) -> "CodeType":
    """Returns only in a fork, which is then ready to run that code."""
    while True:
        request, rights, _, _ = worker.recvmsg(1 << 16, _socket.CMSG_LEN(4 * STREAMS))
        while len(request) < HEADER + int.from_bytes(request[:HEADER], "big"):
            request += worker.recv(1 << 16) or sys.exit()
        streams = list(memoryview(rights[0][2]).cast("i"))
        arguments, added, folder = marshal.loads(request[HEADER:])
        os.chdir(folder)
        script = os.fsdecode(arguments[0])
        code = code_of(os.path.join(os.getcwd(), script) if sys.version_info >= (3, 9) else script)
        # The first fork ends at once, which leaves the second to the supervisor.
        if not (first := os.fork()):
            if pid := os.fork():
                worker.sendall(pid.to_bytes(HEADER, "big"))
                os._exit(0)
            worker.close()
            set_up_fork(streams, added)
            become_script(arguments)
            return code
        for stream in streams:
            os.close(stream)
        os.chdir("/")
        if os.waitpid(first, 0)[1]:
            sys.exit()
        worker.sendall(READY)


def set_up_fork(streams: "list[int]", added: "dict[bytes, bytes]") -> None:
    """Give this process a group of its own, these standard streams, and more variables."""
    os.setpgid(0, 0)
    for new, old in enumerate(streams):
        os.dup2(old, new)
        os.close(old)
    for name, value in added.items():  # `update` would touch, and so copy, more pages
        os.environb[name] = value


def become_script(arguments: "list[bytes]") -> None:
    sys.argv[:] = map(os.fsdecode, arguments)
    sys.path.insert(0, os.path.dirname(os.path.realpath(sys.argv[0])))
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()


def run(code: "CodeType") -> None:
    """As Python runs a script. It then ends as usual, after the script's threads."""
    own, module = sys.modules["__main__"], type(sys)("__main__")
    loader = type(own.__loader__)("__main__", code.co_filename)  # pyright: ignore[reportCallIssue]
    vars(module).update(__file__=code.co_filename, __cached__=None, __loader__=loader)
    vars(module).update(__builtins__=sys.modules["builtins"], __annotations__={})
    sys.modules["__main__"] = module
    try:
        exec(code, vars(module))
    except Exception as error:
        frames = error.__traceback__ and error.__traceback__.tb_next  # without this one
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


def main(script: str) -> None:
    if preload(os.path.abspath(script)):
        worker, nowhere = _socket.socket(fileno=os.dup(0)), os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 2)  # for the compiler's warnings
        os.close(nowhere)
        gc.freeze()  # or a collection in each fork would copy all of the server's memory
        worker.sendall(READY)
        run(serve(worker))


if __name__ == "__main__":
    main(sys.argv[1])
