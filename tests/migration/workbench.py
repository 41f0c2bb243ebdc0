"""A private moto, the real tools pointed at it, and bundles to run with them."""

import contextlib
import io
import os
import re
import socket
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
BINARY = Path(os.environ.get("TF2CFN", ROOT / "target/debug/tf2cfn"))
TOOLS = Path(os.environ["MIGRATION_TOOLS"])
SAMPLE = ROOT / "examples/orders-api"
REGION = "eu-west-1"


@dataclass
class Moto:
    environment: dict[str, str]
    log: Path

    def requests(self) -> int:
        return self.log.read_text().count(" HTTP/1.1")


@contextlib.contextmanager
def running_moto(home: Path, **variables: str) -> Iterator[Moto]:
    """The environment holds no credential but moto's, and sends every AWS call to loopback."""
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    environment = {
        "PATH": f"{TOOLS / 'bin'}:/usr/bin:/bin",
        "HOME": str(home),
        "LC_ALL": "C.UTF-8",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_MAX_ATTEMPTS": "1",
        "AWS_PAGER": "",
        "CHECKPOINT_DISABLE": "1",
        "TF_INPUT": "0",
        **variables,
    }
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    log = home / "moto.log"
    with (
        log.open("w") as sink,
        subprocess.Popen(command, env=environment, stdout=sink, stderr=sink) as server,
    ):
        try:
            for _ in range(1200):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield Moto(environment, log)
        finally:
            server.kill()


def convert(*arguments: str | Path) -> bytes:
    command = [BINARY, "convert", *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def unpack_bundle(folder: Path, *arguments: str | Path) -> str:
    """Returns the runbook."""
    body = convert(*arguments, "--output=bundle")
    zipfile.ZipFile(io.BytesIO(body)).extractall(folder)
    return (folder / "RUNBOOK.md").read_text()


def blocks(runbook: str) -> list[str]:
    return [it[1] for it in re.findall(r"(?ms)^(`{3,})sh\n(.*?)\n\1$", runbook)]


def ways_back(runbook: str, tool: str) -> list[str]:
    paragraphs = re.findall(r"(?m)^\*\*To go back:.*$", runbook)
    return re.findall(rf"`({tool} [^`]*)`", "\n".join(paragraphs))


def settings(runbook: str, **values: str | Path) -> str:
    """The variables of the first block, filled in."""
    lines = [
        line for line in blocks(runbook)[0].splitlines() if re.match(r"\w+=", line)
    ]
    script = "\n".join(lines) + "\n"
    for name, value in values.items():
        script = script.replace(f"{name}=FILL_IN", f"{name}='{value}'")
    assert "FILL_IN" not in script
    return script
