"""Posts inputs made to exhaust the service, one after another to one process, with 70 stalled uploads open.

It fails on a 5xx, on a bomb that is not refused, on an answer later than 5 seconds, and past 512 MiB.
"""

import argparse
import gzip
import json
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path

import shapes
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
            stalled = [service.stall(256 << 20, b"{") for _ in range(70)]
            started = time.monotonic()
            status, body = service.call("POST", "/v1/convert", request)
            seconds, peak = time.monotonic() - started, service.mebibytes("VmHWM")
            for connection in stalled:
                connection.close()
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
    variables = {f"k{number}": "v" for number in range(100_000)}
    tagged = PLAN.replace(b"sns_topic", b"ssm_parameter").replace(
        b'"NAME"', b'"n", "tags": %s' % json.dumps(variables).encode()
    )
    yield Request("a map of 100,000 entries", tagged, {})
    yield from quadratic()
    yield from large_source(32 << 20)


def quadratic() -> Iterator[Request]:
    for name, shape in [
        ("4,000 that depend on 4,000", shapes.depends_on(4000)),
        ("1,500 that depend on 1,500", shapes.depends_on(1500)),
        ("4,000 that pick from 4,000", shapes.element(4000)),
        ("4,000 dynamic blocks", shapes.ingress(4000)),
        ("4,000 that share 900 KB", shapes.shared_text(4000, 900_000)),
    ]:
        yield Request(name, form(shape.parts(with_source=False)), FORM)
        yield Request(f"{name}, source", form(shape.parts(with_source=True)), FORM)


def large_source(size: int) -> Iterator[Request]:
    """Each spends the most memory on one kind of syntax."""
    for kind, opening, member, closing in [
        ("a list", b"v60 = [", b"1,", b"]"),
        ("lists", b"v60 = [", b"[a],", b"]"),
        ("an object", b"v60 = {", b"a=b,", b"}"),
        ("a sum", b"v60 = 1", b"+a", b""),
        ("steps", b"v60 = a", b".a", b""),
        ("a template", b'v60 = "', b"${a}", b'"'),
        ("a heredoc", b"v60 = <<-E\n", b"\n", b"E"),
        ("arguments", b"", b"a=1\n", b""),
        ("blocks", b"", b"a{}\n", b""),
    ]:
        members = member * (size // len(member))
        source = [b"locals {\n", opening, members, closing, b"\n}\n", TOPIC]
        yield with_source(f"{size >> 20} MiB of HCL: {kind}", source)
    names = (b"v%x=1\n" % number for number in range(size // 10))
    source = [b"locals {\n", b"".join(names), b"}\n", TOPIC]
    yield with_source(f"{size >> 20} MiB of HCL: locals", source)
    source = [b'{"locals": {"v60": [', b"1," * (size // 2), b"1]}}"]
    yield with_source(f"{size >> 20} MiB of HCL: JSON", source, "main.tf.json")


def with_source(name: str, source: Iterable[bytes], file: str = "main.tf") -> Request:
    saved = shapes.saved_plan(source, file)
    return Request(name, form({"plan": PLAN, "tfplan": saved}), FORM)


if __name__ == "__main__":
    main()
