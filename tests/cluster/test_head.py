"""What is said when the other end is not a cluster that Tiltyard can use."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import metadata

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.cluster.errors import ClusterError
from tiltyard.cluster.jobs.arrival import unmet
from tiltyard.cluster.jobs.head import Head, _url, find_token
from tiltyard.cluster.machines.interface import free_ports
from tiltyard.cluster.shipping import pinned_requirements, requirements


@pytest.fixture
def serving():
    """Starts a server that gives every request this body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(server.body.encode())

    def serve(body):
        server.body = body
        return f"127.0.0.1:{server.server_port}"

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield serve
        server.shutdown()


def test_another_release_of_ray_is_named_beside_ours(serving):
    with pytest.raises(ClusterError, match=r"Ray 2.58.2, .* needs 2.59 to 2.61\."):
        Head(serving('{"ray_version": "2.58.2"}'), None)
    assert Head(serving('{"ray_version": "2.59.0"}'), None).url


@pytest.mark.parametrize("body", ["<html>", "[]", "{}"])
def test_another_kind_of_server_is_told_from_ray(serving, body):
    with pytest.raises(ClusterError, match="not the job server"):
        Head(serving(body), None)


@pytest.mark.parametrize("form", ["{}", "http://{}/", " HTTP://{} "])
def test_an_address_may_be_typed_loosely(serving, form):
    address = serving(json.dumps({"ray_version": metadata.version("ray")}))
    assert Head(form.format(address), None).url == f"http://{address}"


def test_a_port_where_nothing_listens_is_named():
    [port] = free_ports(0)
    with pytest.raises(ClusterError, match=f"cannot reach .*:{port}"):
        Head(f"127.0.0.1:{port}", None)


@pytest.mark.parametrize("address", ["ray://127.0.0.1:1", "auto", "127.0.0.1:port", "http://"])
def test_what_is_no_url_is_refused_with_an_example(address):
    with pytest.raises(InputError, match="such as http://"):
        _url(address)


def test_a_token_file_may_have_a_bom_and_a_line_end(tmp_path, monkeypatch):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfsecret\r\n")
    monkeypatch.delenv("RAY_AUTH_TOKEN", raising=False)
    monkeypatch.setenv("RAY_AUTH_TOKEN_PATH", str(tmp_path / "token"))
    assert find_token() == "secret"


def test_a_head_names_each_library_that_it_lacks():
    needs = ["numpy>=1", "numpy<1", "absent-from-here>=2", *requirements(), *pinned_requirements()]
    assert list(unmet(needs)) == [
        f"numpy<1 (it has {metadata.version('numpy')})",
        "absent-from-here>=2 (it has none)",
    ]
