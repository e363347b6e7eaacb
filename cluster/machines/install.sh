# Installs Python and Tiltyard's dependencies under $home, without root. ssh.py sends this to a
# machine, after it has set $home and $python and written the two lists of libraries there.
PATH=$home/uv/bin:$home/uv:$PATH:$HOME/.local/bin
if ! command -v uv >/dev/null; then
    python3 -m pip install --quiet --target "$home/uv" uv ||
        { curl -LsSf https://astral.sh/uv/install.sh || wget -qO- https://astral.sh/uv/install.sh; } |
        UV_UNMANAGED_INSTALL=$home/uv sh
fi

# uv takes a Python that the machine has, or else downloads one.
case $("$home/venv/bin/python" -V 2>/dev/null). in
"Python $python."*) ;;
*) rm -rf "$home/venv" && uv venv --quiet --no-project --python "$python" "$home/venv" ;;
esac
uv pip install --quiet --python "$home/venv" -r "$home/versions.txt" ||
    uv pip install --quiet --python "$home/venv" -r "$home/requirements.txt"

rm -rf "$home/code"
"$home/venv/bin/python" -m zipfile -e "$home/code.zip" "$home/code"
