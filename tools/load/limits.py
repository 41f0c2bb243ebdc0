"""Keeps two workers busy with the largest inputs that the default limits allow.

Each kind is posted by several clients at once, and then all kinds together. It fails on a 5xx but 503,
and if the process ever holds more than the 2 GiB that the manifests give it.
"""

import argparse
import gzip
import io
import json
import sys
import time
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hostile
import shapes
from load_service import FORM, Request, Service, form, serving

MANIFEST_MEBIBYTES = 2048
# Each leaves room for what goes around it.
BODY = (256 << 20) - 4096
HALF = BODY // 2 - 4096
CLIENTS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    kinds = list(requests())
    with serving(parser.parse_args().binary) as service:
        rounds = [(kind.name, [kind] * CLIENTS) for kind in kinds]
        passed = [run(service, *it) for it in [*rounds, ("all together", kinds * 2)]]
        is_alive = service.call("GET", "/healthz")[0] == 200
    sys.exit(0 if all(passed) and is_alive else "FAILED")


def run(service: Service, name: str, batch: Sequence[Request]) -> bool:
    started = time.monotonic()
    service.forget_peak()
    with ThreadPoolExecutor(2 * CLIENTS) as pool:
        outcomes = Counter(pool.map(lambda it: outcome(service, it), batch))
    seconds, peak = time.monotonic() - started, service.mebibytes("VmHWM")
    print(f"{name:44} {seconds:5.1f} s  peak {peak:4} MiB  {dict(outcomes)}")
    return "internal" not in outcomes and peak <= MANIFEST_MEBIBYTES


def outcome(service: Service, request: Request) -> str:
    status, body = service.call("POST", "/v1/convert", request)
    return "200" if status == 200 else str(json.loads(body)["code"])


def requests() -> Iterator[Request]:
    for size in [BODY, HALF, 16 << 20]:
        yield Request(f"{size >> 20} MiB of small resources", resources(size), {})
    packed = gzip.compress(form({"plan": resources(HALF - (1 << 20))}), 1)
    gzipped = {**FORM, "Content-Encoding": "gzip"}
    yield Request("the same in a gzipped form", packed, gzipped)
    numbers = b"[" + b"1," * (HALF // 2) + b"1]"
    yield Request("a value of numbers", hostile.PLAN.replace(b'"NAME"', numbers), {})
    state = b'{"address":"a"},' * (HALF // 16)
    start = b'{"format_version":"1.0","values":{"root_module":{"resources":['
    yield Request("a state of addresses", start + state + b"]}}}", {})
    yield Request("bytes that are no text", b"\xff" * HALF, {})
    for part, contents in [
        ("overrides", b'{"$template":{"Metadata":%s}}' % numbers),
        ("previous", b"Resources: " + numbers),
        ("sources", empty_files(HALF)),
    ]:
        body = form({"plan": hostile.PLAN, part: contents})
        yield Request(f"`{part}` at the limit", body, FORM)
    yield from hostile.large_source(127 << 20)
    for name, shape in [
        ("the most waits", shapes.depends_on(1530)),
        ("the largest answer", shapes.shared_text(150, 900_000)),
    ]:
        yield Request(name, form(shape.parts(with_source=True)), FORM)


def resources(size: int) -> bytes:
    change = (
        b'{"address":"aws_sns_topic.t[%d]","change":{"actions":["create"],"after":{}}}'
    )
    changes = (change % number for number in range(size // (len(change) + 6)))
    return b'{"format_version":"1.2","resource_changes":[%s]}' % b",".join(changes)


def empty_files(size: int) -> bytes:
    """A zip that is all directory."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for number in range(size // 100):
            files.writestr(f".git/{number:x}", b"")
    return archive.getvalue()


if __name__ == "__main__":
    main()
