"""Plans of any size whose plain conversion would be quadratic, or would outgrow its input."""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

Json = Mapping[str, object]


@dataclass
class Configuration:
    """A root module, as its plan's JSON and as HCL."""

    changes: list[Json] = field(default_factory=list)
    blocks: list[Json] = field(default_factory=list)
    hcl: str = ""

    def add(
        self, block: str, hcl: str, instances: Iterable[tuple[Json, Json]], config: Json
    ) -> None:
        """Adds a block with `count`. Each instance is its values, and what is unknown in them."""
        type_name, name = block.split(".")
        named = {"mode": "managed", "type": type_name, "name": name}
        before = len(self.changes)
        for index, (after, unknown) in enumerate(instances):
            unknown = {"id": True, "arn": True, **unknown}
            change = {"actions": ["create"], "after": after, "after_unknown": unknown}
            self.changes.append(
                {"address": f"{block}[{index}]", **named, "change": change}
            )
        count = len(self.changes) - before
        self.blocks.append(
            {**named, "count_expression": {"constant_value": count}, **config}
        )
        self.hcl += f'resource "{type_name}" "{name}" {{\ncount = {count}\n{hcl}\n}}\n'

    def add_named(self, block: str, count: int, depends_on: str | None = None) -> None:
        hcl = 'name = "n${count.index}"'
        config: Json = {"expressions": {"name": {"references": ["count.index"]}}}
        if depends_on:
            hcl += f"\ndepends_on = [{depends_on}]"
            config = {**config, "depends_on": [depends_on]}
        self.add(block, hcl, (({"name": f"n{n}"}, {}) for n in range(count)), config)

    def parts(self, with_source: bool) -> dict[str, bytes]:
        plan = {
            "format_version": "1.2",
            "resource_changes": self.changes,
            "configuration": {"root_module": {"resources": self.blocks}},
        }
        source = {"tfplan": saved_plan([self.hcl.encode()])} if with_source else {}
        return {"plan": json.dumps(plan).encode(), **source}


def saved_plan(source: Iterable[bytes], file: str = "main.tf") -> bytes:
    """One that holds only the source."""
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tfplan", b"")
        archive.writestr("tfconfig/modules.json", '[{"Key": "", "Dir": "."}]')
        with archive.open(f"tfconfig/m-/{file}", "w") as entry:
            entry.writelines(source)
    return saved.getvalue()


def depends_on(count: int) -> Configuration:
    """Each queue waits for every topic."""
    it = Configuration()
    it.add_named("aws_sns_topic.a", count)
    it.add_named("aws_sqs_queue.b", count, "aws_sns_topic.a")
    return it


def element(count: int) -> Configuration:
    """Each subscription picks its topic from a list of all."""
    it = Configuration()
    it.add_named("aws_sns_topic.a", count)
    constants = {"protocol": "email", "endpoint": "a@example.com"}
    expressions = {key: {"constant_value": value} for key, value in constants.items()}
    references = {"references": ["aws_sns_topic.a", "count.index"]}
    it.add(
        "aws_sns_topic_subscription.b",
        'protocol = "email"\nendpoint = "a@example.com"\n'
        "topic_arn = element(aws_sns_topic.a[*].arn, count.index)",
        [(constants, {"topic_arn": True})] * count,
        {"expressions": {**expressions, "topic_arn": references}},
    )
    return it


def ingress(count: int) -> Configuration:
    """One security group has a rule for each of as many others."""
    it = Configuration()
    it.add_named("aws_security_group.a", count)
    rule = {"protocol": "tcp", "description": "", "self": False, "cidr_blocks": []}
    rules = [{**rule, "from_port": n, "to_port": n} for n in range(1, count + 1)]
    it.add(
        "aws_security_group.b",
        'dynamic "ingress" {\nfor_each = aws_security_group.a\ncontent {\n'
        'from_port = ingress.key + 1\nto_port = ingress.key + 1\nprotocol = "tcp"\n'
        "security_groups = [ingress.value.id]\n}\n}",
        [({"ingress": rules}, {"ingress": [{"security_groups": True}] * count})],
        {},
    )
    return it


def shared_text(count: int, length: int) -> Configuration:
    """Each queue has a policy that holds a topic's ARN and the one long local."""
    it = Configuration()
    name = "x" * length
    it.add(
        "aws_sns_topic.a",
        f'name = "{name}"',
        [({"name": name}, {})],
        {"expressions": {"name": {"constant_value": name}}},
    )
    it.add(
        "aws_sqs_queue.b",
        "policy = jsonencode({ Id = [aws_sns_topic.a[0].arn, local.text] })",
        [({}, {"policy": True})] * count,
        {"expressions": {"policy": {"references": ["aws_sns_topic.a", "local.text"]}}},
    )
    it.hcl += f'locals {{\ntext = "{name}"\n}}\n'
    return it
