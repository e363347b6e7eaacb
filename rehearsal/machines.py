"""Machines on the laptop's bridge. Each has its own processes, network and disk, and runs sshd."""

import itertools
import os
import shutil
import subprocess
from pathlib import Path

import image
from image import USER, USER_ID

BRIDGE = "bridge"
PUBLIC = "198.51.100"  # reserved for documentation
LAPTOP = f"{PUBLIC}.1"
APART = ["unshare", "--net", "--pid", "--uts", "--ipc", "--mount-proc", "--fork", "--kill-child"]
OFFLINE = {"LANG": "C.UTF-8", "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": "/wheels"}
OFFLINE |= {"UV_OFFLINE": 1, "UV_FIND_LINKS": "/wheels", "AWS_EC2_METADATA_DISABLED": "true"}
_links = itertools.count()


class Machine:
    """`files` are written to its disk. Each in `etc/boothooks` runs at boot, as root.

    The folder `shared` appears as /shared.
    """

    def __init__(
        self, name, private, public, key, files=None, variables=None, layers=(), shared=None
    ):
        self.name, self.private, self.public = name, private, public
        self._shared = shared or ""
        self._layers = ":".join(map(str, [*layers, image.BASE]))
        self._folder = Path(os.environ["REHEARSAL"], "machines", name)
        self.disk, self.home = self._folder / "disk", self._folder / "disk/home" / USER
        for part in ("disk", "work", "root"):
            (self._folder / part).mkdir(parents=True)
        shutil.copytree(image.BASE / "etc/skel", self.home)
        settings = " ".join(f"{k}={v}" for k, v in (OFFLINE | (variables or {})).items())
        own = {
            f"home/{USER}/.ssh/authorized_keys": key,
            "etc/hosts": f"127.0.0.1 localhost\n{private} {name}\n",
            "etc/ssh/sshd_config": f"HostKey /etc/ssh/key\nUsePAM no\nSetEnv {settings}\n",
        }
        for path, text in (own | (files or {})).items():
            (self.disk / path).parent.mkdir(parents=True, exist_ok=True)
            (self.disk / path).write_text(text)
            (self.disk / path).chmod(0o755 if text.startswith("#!") else 0o644)
        subprocess.run(["chown", "-R", f"{USER_ID}:{USER_ID}", self.home], check=True)
        self._process = None

    @property
    def is_on(self):
        return bool(self._process) and self._process.poll() is None

    def boot(self):
        script = Path(__file__).with_name("boot.sh")
        places = [self._folder, self._layers, image.PROGRAMS, image.WHEELS]
        with (self._folder / "console").open("a") as console:
            self._process = subprocess.Popen(
                [
                    *APART,
                    "bash",
                    script,
                    *places,
                    self.name,
                    self.private,
                    self.public,
                    self._shared,
                ],
                env={"PATH": "/usr/sbin:/usr/bin"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=console,
                bufsize=0,
            )
        self._process.stdout.readline()
        self._link = f"link{next(_links)}"
        _ip(f"link add {self._link} type veth peer name eth0 netns {self._process.pid}")
        _ip(f"link set {self._link} master {BRIDGE} up")
        self._process.stdin.write(b"\n")
        self._process.stdout.readline()
        return self

    def cut_power(self):
        """The network goes first, so that no other machine is told of closed connections."""
        if self.is_on:
            _ip(f"link set {self._link} down")
            self._process.kill()
            self._process.wait()

    def run(self, script):
        """As root on the machine. Gives the output."""
        first = Path(f"/proc/{self._process.pid}/task/{self._process.pid}/children").read_text()
        command = ["nsenter", "--all", "--target", first.strip(), "sh", "-c", script]
        done = subprocess.run(
            command, text=True, capture_output=True, env={"PATH": "/usr/sbin:/usr/bin"}
        )
        assert not done.returncode, done.stdout + done.stderr
        return done.stdout


def _ip(command):
    subprocess.run(["ip", *command.split()], check=True)
