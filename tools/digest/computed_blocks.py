"""Rewrites src/provider/computed_blocks.txt: the blocks that the AWS provider fills in by itself.

Its schema does not say which those are, so the provider is asked to plan each type with its blocks left
out, one level at a time. What comes back unknown is computed. Needs grpcio and msgpack. It makes no
request to AWS, so run it with no network:

    terraform providers schema -json > provider.json
    unshare --net python3 tools/digest/computed_blocks.py provider.json PROVIDER_BINARY
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped, import-not-found, unused-ignore]
import msgpack  # type: ignore[import-untyped, import-not-found, unused-ignore]

# src/provider/computed_blocks.rs has the same number.
DEPTH = 5
UNKNOWN = msgpack.ExtType(0, b"\0")
OUTPUT = Path(__file__).parents[2] / "src/provider/computed_blocks.txt"
HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5",
}
SETTINGS = {
    "region": "eu-west-1",
    "access_key": "testing",
    "secret_key": "testing",
    "max_retries": 1,
    "skip_credentials_validation": True,
    "skip_metadata_api_check": "true",
    "skip_requesting_account_id": True,
}
Json = dict[str, Any]


def main() -> None:
    (schemas,) = json.loads(Path(sys.argv[1]).read_bytes())["provider_schemas"].values()
    settings = example(schemas["provider"]["block"], 0, required_unknown) | SETTINGS
    provider = Provider(sys.argv[2], settings)
    lines = []
    for type_name, schema in sorted(schemas["resource_schemas"].items()):
        block, computed = schema["block"], set()
        for depth in range(DEPTH):
            names = set(block_names(block, depth))
            if not names:
                break
            # A type may refuse one way of filling in its attributes, and take another.
            for fill in (required_unknown, all_unknown, required_known):
                try:
                    planned = provider.plan(type_name, example(block, depth, fill))
                except grpc.RpcError:
                    provider.stop()
                    provider, planned = Provider(sys.argv[2], settings), None
                if planned is not None:
                    break
            if planned is None:
                print(f"{type_name} was not planned at depth {depth}", file=sys.stderr)
            # With no answer, any of them may be computed.
            computed |= (
                names if planned is None else set(unknown_blocks(block, planned, depth))
            )
        lines += [f"{type_name} {name}\n" for name in sorted(computed)]
    provider.stop()
    OUTPUT.write_text("".join(lines))


def required_unknown(attribute: Json) -> Any:
    return UNKNOWN if attribute.get("required") else None


def all_unknown(attribute: Json) -> Any:
    return None if attribute.get("computed") else UNKNOWN


def required_known(attribute: Json) -> Any:
    if attribute.get("required") and attribute.get("type") == "string":
        return "example"
    return required_unknown(attribute)


def example(block: Json, depth: int, fill: Callable[[Json], Any]) -> Json:
    """A configuration with one of each block down to `depth`."""
    attributes = block.get("attributes", {})
    values = {name: fill(it) for name, it in attributes.items()}
    for name, nested in block.get("block_types", {}).items():
        bodies = [example(nested["block"], depth - 1, fill)] if depth else []
        values[name] = bodies if is_repeated(nested) else None
    return values


def is_repeated(nested: Json) -> bool:
    return nested["nesting_mode"] in ("list", "set")


def block_names(block: Json, depth: int) -> Iterator[str]:
    for name, nested in block.get("block_types", {}).items():
        if is_repeated(nested) and depth:
            yield from (
                f"{name}.{inner}" for inner in block_names(nested["block"], depth - 1)
            )
        elif is_repeated(nested):
            yield name


def unknown_blocks(block: Json, planned: Json, depth: int) -> Iterator[str]:
    for name, nested in block.get("block_types", {}).items():
        value = planned[name]
        if not depth and isinstance(value, msgpack.ExtType):
            yield name
        elif depth and isinstance(value, list):
            for body in value:
                yield from (
                    f"{name}.{it}"
                    for it in unknown_blocks(nested["block"], body, depth - 1)
                )


class Provider:
    """A provider's process, spoken to in version 5 of Terraform's plugin protocol."""

    def __init__(self, binary: str, settings: Json) -> None:
        self.process = subprocess.Popen(
            [binary],
            env=HANDSHAKE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        if self.process.stdout is None:
            raise RuntimeError("the provider has no output to read")
        socket = self.process.stdout.readline().split("|")[3]
        self.channel = grpc.insecure_channel(
            f"unix:{socket}", [("grpc.max_receive_message_length", -1)]
        )
        self.call("GetSchema", b"")
        self.call("Configure", field(2, dynamic(settings)))

    def call(self, method: str, request: bytes) -> bytes:
        send = self.channel.unary_unary(f"/tfplugin5.Provider/{method}")
        return bytes(send(request, timeout=20))

    def plan(self, type_name: str, values: Json) -> Json | None:
        request = field(1, type_name.encode()) + field(2, dynamic(None))
        request += field(3, dynamic(values)) + field(4, dynamic(values))
        packed = first_field(first_field(self.call("PlanResourceChange", request)))
        return msgpack.unpackb(packed) if packed else None

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


def dynamic(value: Json | None) -> bytes:
    return field(1, msgpack.packb(value))


def field(number: int, content: bytes) -> bytes:
    head, length = [number << 3 | 2], len(content)
    while length > 127:
        head.append(length & 127 | 128)
        length >>= 7
    return bytes([*head, length]) + content


def first_field(message: bytes) -> bytes:
    """The bytes of field 1, which comes first where it is present."""
    if message[:1] != b"\x0a":
        return b""
    length = 0
    for position, byte in enumerate(message[1:]):
        length |= (byte & 127) << 7 * position
        if byte < 128:
            return message[position + 2 : position + 2 + length]
    return b""


if __name__ == "__main__":
    main()
