"""Posts inputs made to exhaust the service, one after another to one process.

It fails on a 5xx, on a bomb that is not refused, on an answer later than 5 seconds, and past 512 MiB.
"""

import argparse
import gzip
import io
import json
import sys
import time
import zipfile
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path

from load_service import FORM, Request, form, serving

MEBIBYTE = b" " * 2**20
ADDRESS = {
    "address": "aws_sns_topic.it",
    "mode": "managed",
    "type": "aws_sns_topic",
    "name": "it",
}
CHANGE = {
    "actions": ["create"],
    "after": {"name": "NAME"},
    "after_unknown": {"display_name": True},
}
BLOCK = {**ADDRESS, "expressions": {"display_name": {"references": ["local.v60"]}}}
PLAN = json.dumps(
    {
        "format_version": "1.2",
        "resource_changes": [
            {
                **ADDRESS,
                "provider_name": "registry.terraform.io/hashicorp/aws",
                "change": CHANGE,
            }
        ],
        "configuration": {"root_module": {"resources": [BLOCK]}},
    }
).encode()
TOPIC = b'resource "aws_sns_topic" "it" {\n  name = "NAME"\n  display_name = jsonencode(local.v60)\n}\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    failed = False
    with serving(parser.parse_args().binary) as service:
        for request in requests():
            started = time.monotonic()
            status, body = service.call("POST", "/v1/convert", request)
            seconds, peak = time.monotonic() - started, service.mebibytes("VmHWM")
            code = json.loads(body).get("code", "")
            print(
                f"{request.name:42} {status} {code:18} {seconds:5.2f} s  peak so far {peak} MiB"
            )
            failed |= (
                status >= 500
                or seconds > 5
                or peak > 512
                or ("1 GiB" in request.name and status < 400)
            )
        failed |= service.call("GET", "/healthz")[0] != 200
    sys.exit("FAILED" if failed else 0)


def requests() -> Iterator[Request]:
    deep = b"[" * 200_000 + b"]" * 200_000
    yield Request("JSON nested 200,000 deep", deep, {})
    yield Request("a value nested 200,000 deep", PLAN.replace(b'"NAME"', deep), {})
    yield Request("blanks, then broken log lines", MEBIBYTE + b'{"a" x\n' * 200_000, {})
    yield Request(
        "gzip of 1 GiB", gzip.compress(MEBIBYTE * 16) * 64, {"Content-Encoding": "gzip"}
    )
    yield Request("1 GiB in chunks", repeat(MEBIBYTE, 1024), {})
    yield with_source("a zip entry of 1 GiB", repeat(MEBIBYTE, 1024))
    for opening, closing in [
        ("[", "]"),
        ("(", ")"),
        ('"${', '}"'),
        ("!", ""),
        ("true ? 1 : ", ""),
    ]:
        nested = f"locals {{\n  v60 = {opening * 100_000}1{closing * 100_000}\n}}\n"
        yield with_source(
            f"HCL nested 100,000 deep by {opening}", [nested.encode(), TOPIC]
        )
    for kind, first, double in [
        ("text", '"ab"', '"${LAST}${LAST}"'),
        ("a list", '["ab"]', "concat(LAST, LAST)"),
        ("a tree", '"ab"', "[LAST, LAST]"),
    ]:
        lines = [
            f"v{number + 1} = {double.replace('LAST', f'local.v{number}')}"
            for number in range(60)
        ]
        text = "\n".join(["locals {", f"v0 = {first}", *lines, "}\n"])
        yield with_source(f"60 locals that each double {kind}", [text.encode(), TOPIC])


def with_source(name: str, source: Iterable[bytes]) -> Request:
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tfplan", b"")
        archive.writestr("tfconfig/modules.json", '[{"Key": "", "Dir": "."}]')
        with archive.open("tfconfig/m-/main.tf", "w") as entry:
            entry.writelines(source)
    return Request(name, form({"plan": PLAN, "tfplan": saved.getvalue()}), FORM)


if __name__ == "__main__":
    main()
