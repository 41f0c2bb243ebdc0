"""Starts a tf2cfn binary on loopback, calls it, and reads its memory. Linux only."""

import gzip
import http.client
import re
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

FORM = {"Content-Type": "multipart/form-data; boundary=tf2cfn-load"}


@dataclass(frozen=True)
class Request:
    name: str
    body: bytes | Iterator[bytes]
    headers: Mapping[str, str]


@dataclass(frozen=True)
class Service:
    process: "subprocess.Popen[str]"
    port: int

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def call(
        self, method: str, path: str, request: Request | None = None
    ) -> tuple[int, bytes]:
        connection = self.connect()
        try:
            connection.request(
                method,
                path,
                request.body if request else None,
                request.headers if request else {},
            )
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def stall(self, declared: int, start: bytes) -> http.client.HTTPConnection:
        """Opens an upload that stops after the start of its body."""
        connection = self.connect()
        connection.request(
            "POST", "/v1/convert", start, {"Content-Length": str(declared)}
        )
        return connection

    def forget_peak(self) -> None:
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")

    def mebibytes(self, field: str) -> int:
        """VmRSS is the memory in use now, and VmHWM its peak."""
        found = re.search(
            rf"{field}:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text()
        )
        return int(found[1]) // 1024 if found else 0


@contextmanager
def serving(binary: Path, log: deque[str] | None = None) -> Iterator[Service]:
    command = [str(binary), "serve", "--listen", "127.0.0.1:0", "--workers", "2"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    assert process.stderr
    port = int(process.stderr.readline().rsplit(":", 1)[1])
    reader = threading.Thread(
        target=(deque(maxlen=0) if log is None else log).extend, args=[process.stderr]
    )
    reader.start()
    try:
        yield Service(process, port)
    finally:
        process.kill()
        process.wait()
        reader.join()


def form(parts: Mapping[str, bytes]) -> bytes:
    head = '--tf2cfn-load\r\nContent-Disposition: form-data; name="{}"\r\n\r\n'
    pieces = [
        head.format(name).encode() + contents + b"\r\n"
        for name, contents in parts.items()
    ]
    return b"".join([*pieces, b"--tf2cfn-load--\r\n"])


def plan_in(folder: Path) -> dict[str, bytes]:
    """The parts in a folder that holds plan.tfplan, and plan.json or plan.json.gz."""
    packed = folder / "plan.json.gz"
    plan = (
        gzip.decompress(packed.read_bytes())
        if packed.exists()
        else (folder / "plan.json").read_bytes()
    )
    return {"plan": plan, "tfplan": (folder / "plan.tfplan").read_bytes()}
