"""AWS for the rehearsal: moto, with a quota, and a `Machine` for each instance that runs."""

import email
import io
import itertools
import logging
import os
import subprocess
import threading
import time
from urllib.parse import parse_qsl, urlencode

import image
from machines import LAPTOP, PUBLIC, Machine
from moto.ec2.models import ec2_backends, elastic_network_interfaces
from moto.ec2.models.availability_zones_and_regions import RegionsAndZonesBackend
from moto.ec2.models.instance_types import InstanceTypeBackend
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

ACCOUNT, REGION, PORT = "123456789012", "eu-west-1", 5000
ENDPOINT = {"AWS_ENDPOINT_URL": f"http://{LAPTOP}:{PORT}"}
HEADS_KEY = "ROLEOFTHEHEAD"
QUOTA_WORDS = "Max spot instance count exceeded"
REFUSAL = (
    "<Response><Errors><Error><Code>MaxSpotInstanceCountExceeded</Code>"
    f"<Message>{QUOTA_WORDS}</Message></Error></Errors></Response>"
)


class Cloud:
    """`quota` is the most spot machines. Later workers get `faults` as files on their disks."""

    def __init__(self):
        self.quota, self.faults = 8, {}
        self.machines, self.heads_actions = {}, set()
        os.environ["MOTO_EC2_LOAD_DEFAULT_AMIS"] = "false"
        numbers = itertools.count(100)
        # moto's own public addresses are real ones, and its full lists take it seconds to build.
        elastic_network_interfaces.random_public_ip = lambda: f"{PUBLIC}.{next(numbers)}"
        regions = [r for r in RegionsAndZonesBackend.regions if r.name in (REGION, "us-east-2")]
        RegionsAndZonesBackend.describe_regions = lambda *_: regions
        types = InstanceTypeBackend.instance_types
        InstanceTypeBackend.instance_types = [t for t in types if "7a." in t["InstanceType"]]
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._moto, self._lock = DomainDispatcherApplication(create_backend_app), threading.Lock()
        self._ec2 = ec2_backends[ACCOUNT][REGION]
        for work in make_server(LAPTOP, PORT, self._answer, threaded=True).serve_forever, self._run:
            threading.Thread(target=work, daemon=True).start()

    def instances(self, role=None):
        """Those that cost money, which a stopped one does too."""
        with self._lock:
            found = [i for i in self._ec2.all_instances() if i.state != "terminated"]
        return [i for i in found if role in (None, _role(i))]

    def end(self, instance):
        """Without warning, as a pre-emption or a failure does."""
        self.machines[instance.id].cut_power()
        with self._lock:
            self._ec2.terminate_instances([instance.id])

    def keep_libraries(self, instance):
        if not (kept := image.LIBRARIES / "home" / image.USER).exists():
            kept.mkdir(parents=True)
            subprocess.run(["cp", "-a", self.machines[instance.id].home / "venv", kept], check=True)

    def _answer(self, environ, start_response):
        signature = environ.get("HTTP_AUTHORIZATION", "")
        if "/ec2/" in signature:
            asked = dict(
                parse_qsl(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])).decode())
            )
            if HEADS_KEY in signature:
                self.heads_actions.add(f"ec2:{asked['Action']}")
            if asked.get("InstanceMarketOptions.MarketType") == "spot":
                if (room := self.quota - len(self.instances("worker"))) < 1:
                    start_response("400 Bad Request", [])
                    return [REFUSAL.encode()]
                asked["MinCount"] = min(room, int(asked["MaxCount"]))  # moto starts only these
            body = urlencode(asked).encode()
            environ |= {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        with self._lock:
            return list(self._moto(environ, start_response))

    def _run(self):
        while True:
            with self._lock:
                for instance in self._ec2.all_instances():
                    self._follow(instance)
            time.sleep(1)

    def _follow(self, instance):
        machine = self.machines.get(instance.id)
        if instance.state != "running":
            if machine:
                machine.cut_power()
        elif not machine:
            self.machines[instance.id] = self._machine(instance).boot()
        elif not machine.is_on:
            ends = instance.instance_initiated_shutdown_behavior == "terminate"
            (self._ec2.terminate_instances if ends else self._ec2.stop_instances)([instance.id])

    def _machine(self, instance):
        files = dict(self.faults) if _role(instance) == "worker" else {}
        if instance.iam_instance_profile:
            keys = f"[default]\naws_access_key_id={HEADS_KEY}\naws_secret_access_key=secret\n"
            files[f"home/{image.USER}/.aws/credentials"] = keys
        # As cloud-init does.
        for number, part in enumerate(email.message_from_string(_user_data(instance)).walk()):
            if part.get_content_type() == "text/cloud-boothook":
                files[f"etc/boothooks/{number}"] = part.get_payload(decode=True).decode()
        key = self._ec2.key_pairs[instance.key_name].public_key
        addresses = instance.private_ip, instance.public_ip
        return Machine(instance.id, *addresses, key, files, ENDPOINT, [image.LIBRARIES])


def _role(instance):
    return {tag["key"]: tag["value"] for tag in instance.get_tags()}.get("ray-node-type")


def _user_data(instance):
    return instance.user_data.decode() if instance.user_data else ""
