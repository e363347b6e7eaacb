"""Google's own client library and its description of the API, against made-up answers."""

import json
from types import SimpleNamespace

from googleapiclient.discovery import build
from googleapiclient.http import HttpMockSequence

from tiltyard.cluster.machines import accounts


def test_machines_of_all_zones_are_listed_and_deleted(monkeypatch):
    from ray.autoscaler._private.gcp.node import GCPNodeType

    def page(zone, name, status, **more):
        found = {"name": name, "status": status, "labels": {"ray-node-type": "head"}}
        found |= {
            "machineType": "z/t2d-standard-16",
            "creationTimestamp": "2026-01-01T10:00:00.0-08:00",
        }
        return {"items": {f"zones/{zone}": {"instances": [found]}, "zones/empty": {}}} | more

    answers = [page("us-a", "one", "TERMINATED", nextPageToken="t"), page("eu-b", "two", "RUNNING")]
    answers += [{"name": "deleting"}] * 4
    http = HttpMockSequence([({"status": "200"}, json.dumps(answer)) for answer in answers])
    compute = SimpleNamespace(resource=build("compute", "v1", http=http, static_discovery=True))
    provider = SimpleNamespace(resources={GCPNodeType.COMPUTE: compute})
    config = {"cluster_name": "yard", "provider": {"type": "gcp", "project_id": "p"}}
    config["provider"]["availability_zone"] = "us-a"
    monkeypatch.setattr(accounts, "rays_provider", lambda _: provider)
    account = accounts.open_account(config)

    machines = account.machines(everywhere=True)
    assert [(m.name, m.state, m.place, m.type, m.cores, m.is_running) for m in machines] == [
        ("one", "stopped", "us-a", "t2d-standard-16", 16, False),
        ("two", "running", "eu-b", "t2d-standard-16", 16, True),
    ]
    account.end(machines)
    asked = [(method, url.partition("/p/")[2]) for url, method, *_ in http.request_sequence]
    assert "labels.ray-cluster-name+%3D+yard" in asked[0][1]
    assert [(method, url.partition("?")[0]) for method, url in asked[2:]] == [
        ("DELETE", "zones/us-a/instances/one"),
        ("DELETE", "zones/eu-b/instances/two"),
        ("POST", "zones/us-a/operations/deleting/wait"),
        ("POST", "zones/eu-b/operations/deleting/wait"),
    ]
