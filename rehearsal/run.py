"""`make rehearse`: builds the machines' image, and runs these tests in a closed network.

It needs root, on Debian or Ubuntu. Its arguments go to pytest, apart from `--warm`, which keeps the
installed libraries of an earlier rehearsal. This process's namespaces are the *laptop*.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import image
from machines import BRIDGE, LAPTOP

HERE = Path(__file__).parent.absolute()
# When the first process of a PID namespace ends, so does every other.
APART = ["unshare", "--net", "--pid", "--mount", "--mount-proc", "--fork", "--kill-child"]


def outside(arguments):
    if os.geteuid():
        sys.exit("A rehearsal needs root, to make namespaces.")
    image.build(keep_libraries="--warm" in arguments)
    arguments = [word for word in arguments if word != "--warm"]
    folder = tempfile.mkdtemp(prefix="rehearsal-", dir=image.FOLDER)
    variables = {"REHEARSAL": folder, "HOME": f"{folder}/home", "LANG": "C.UTF-8"}
    variables |= {"PATH": "/usr/sbin:/usr/bin", "PYTHONPATH": str(HERE), "IMAGE": str(image.FOLDER)}
    status = subprocess.call([*APART, sys.executable, __file__, *arguments], env=variables)
    if status:
        print(f"The machines' disks and logs are in {folder}")
    else:
        shutil.rmtree(folder)
    return status


def inside(arguments):
    home = Path.home()
    home.mkdir()
    # ssh finds the home folder here, and not in HOME.
    (home.parent / "passwd").write_text(f"root:x:0:0::{home}:/bin/bash\n")
    for command in (
        f"mount --bind {home.parent}/passwd /etc/passwd",
        f"mount --bind {image.BASE}/etc/nsswitch.conf /etc/nsswitch.conf",
        f"mount -t overlay none -o lowerdir={image.PROGRAMS}/usr:/usr /usr",
        "ip link set lo up",
        # A bridge without an address of its own changes it as machines come and go.
        f"ip link add {BRIDGE} address 02:00:00:00:00:01 type bridge",
        f"ip address add {LAPTOP}/24 dev {BRIDGE}",
        f"ip link set {BRIDGE} up",
    ):
        subprocess.run(command.split(), check=True)
    tests = [] if any(".py" in word for word in arguments) else [str(HERE)]
    options = ["-v", "-s", "--timeout", "1800", "--tb", "short", "-p", "no:cacheprovider"]
    pytest = subprocess.Popen([sys.executable, "-m", "pytest", *options, *tests, *arguments])
    while (ended := os.wait())[0] != pytest.pid:
        pass  # an orphan
    return os.waitstatus_to_exitcode(ended[1])


if __name__ == "__main__":
    sys.exit((inside if os.getpid() == 1 else outside)(sys.argv[1:]))
