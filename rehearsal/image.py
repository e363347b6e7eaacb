"""What a machine boots from: this machine's /usr, a few more programs, and an /etc of its own.

Nothing is installed here. A machine has no route out, so pip and uv get a folder of wheels.
"""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from tiltyard.cluster.shipping import pinned_requirements, requirements

FOLDER = Path(os.environ.get("IMAGE") or Path.home() / ".cache/tiltyard-rehearsal")
PROGRAMS, BASE, WHEELS = FOLDER / "programs", FOLDER / "base", FOLDER / "wheels"
# What the first cloud machine has installed. Later ones begin with it, to spare the processor.
LIBRARIES = FOLDER / "libraries"
PACKAGES = "openssh-client openssh-server rsync sudo python3-venv python3-pip procps slurm-wlm"
USER, USER_ID = "ubuntu", 1000
PERMIT = "".join(f"{stage} sufficient pam_permit.so\n" for stage in ("auth", "account", "session"))
ETC = {
    "passwd": "root:x:0:0::/root:/bin/bash\nsshd:x:101:101::/run/sshd:/usr/sbin/nologin\n"
    f"_apt:x:42:101::/:/usr/sbin/nologin\n{USER}:x:{USER_ID}:{USER_ID}::/home/{USER}:/bin/bash\n",
    "group": f"root:x:0:\ntty:x:5:\nnogroup:x:101:\n{USER}:x:{USER_ID}:\n",
    "shadow": f"root:*:1::::::\n{USER}:*:1::::::\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nshadow: files\nhosts: files\n",
    "pam.d/other": PERMIT,
    "sudoers": f"Defaults secure_path=/usr/sbin:/usr/bin\n{USER} ALL=(ALL) NOPASSWD:ALL\n",
    "apt/sources.list": "",  # so apt-get only finds that its packages are installed
}
COPIED = "alternatives skel profile bash.bashrc ld.so.cache os-release login.defs services ssl"
EMPTY = "etc/apt/apt.conf.d etc/apt/preferences.d etc/ssh var/lib/dpkg/updates var/lib/dpkg/info"
EMPTY += " var/lib/apt/lists/partial var/cache/apt/archives/partial var/log/apt"
EMPTY += " usr proc sys dev run tmp root home wheels old"


def build(keep_libraries):
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not keep_libraries:
        shutil.rmtree(LIBRARIES, ignore_errors=True)
    LIBRARIES.mkdir(exist_ok=True)
    _once(PROGRAMS, PACKAGES, _unpack_programs)
    _once(BASE, str(ETC), _write_base)
    wanted = [*pinned_requirements(), *requirements("aws"), "uv", "setuptools"]
    _once(WHEELS, str(wanted), lambda: _build_wheels(wanted))


def older_ray(behind):
    """The folder of the release of Ray that is so many minor releases before ours."""
    major, minor, _ = metadata.version("ray").split(".")
    return FOLDER / f"ray-{major}.{int(minor) - behind}"


def _once(folder, description, make):
    stamp = folder.with_suffix(".made")
    if not (stamp.exists() and stamp.read_text() == description):
        print(f"Making {folder}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        make()
        stamp.write_text(description)


def _link_usr(root):
    for name in ("bin", "sbin", "lib", "lib64"):
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")


def _unpack_programs():
    (debs := PROGRAMS / "debs").mkdir()
    _link_usr(PROGRAMS)
    download = ["--download-only", "--no-install-recommends", f"-oDir::Cache::archives={debs}"]
    subprocess.run(["apt-get", "install", "-qqy", *download, *PACKAGES.split()], check=True)
    for deb in debs.glob("*.deb"):
        files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", deb])
        subprocess.run(["tar", "-x", "--keep-directory-symlink"], input=files, cwd=PROGRAMS)
    for daemon in (PROGRAMS / "usr/sbin").glob("slurm*-wlm"):  # as its package's script would
        daemon.with_name(daemon.name.removesuffix("-wlm")).symlink_to(daemon.name)
    (poweroff := PROGRAMS / "usr/sbin/poweroff").unlink(missing_ok=True)
    poweroff.write_text("#!/bin/sh\nkill -TERM 1\n")
    poweroff.chmod(0o755)


def _write_base():
    for name in EMPTY.split():
        (BASE / name).mkdir(parents=True)
    _link_usr(BASE)
    (BASE / "tmp").chmod(0o1777)
    copied = [f"/etc/{name}" for name in COPIED.split()]
    subprocess.run(["cp", "-a", *copied, BASE / "etc"], check=True)
    shutil.copy("/var/lib/dpkg/status", BASE / "var/lib/dpkg")
    for name, text in ETC.items():
        (BASE / "etc" / name).parent.mkdir(exist_ok=True)
        (BASE / "etc" / name).write_text(text)


def _build_wheels(wanted):
    """For the machines' Python, which need not be this one."""
    subprocess.run(["/usr/bin/python3", "-m", "venv", builder := WHEELS / "builder"], check=True)
    subprocess.run(
        [builder / "bin/pip", "wheel", "-qq", "--use-pep517", "-w", WHEELS, *wanted], check=True
    )
    shutil.rmtree(builder)
    for folder in map(older_ray, (1, 2)):
        release = f"ray=={folder.name.removeprefix('ray-')}.*"
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
        subprocess.run([*pip, "--upgrade", "--target", folder, release], check=True)
