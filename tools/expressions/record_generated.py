"""Prints generated expressions, each with the type and the value that `terraform console` gives it.

Run it with `terraform` 1.15 or later on the PATH. The same seed and count give the same lines.
"""

import argparse
import base64
import itertools
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from grammar import expression

TESTS = Path(__file__).resolve().parents[2] / "tests" / "expressions"
BATCH = 1000
ERRORS_KEPT = 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1500)
    args = parser.parse_args()
    for row in itertools.islice(recorded(random.Random(args.seed)), args.count):
        print("\t".join(row))


def recorded(rng: random.Random) -> Iterator[tuple[str, str, str]]:
    """Distinct expressions without end. Errors are easy to come by, so most are left out."""
    seen: set[str] = set()
    while True:
        batch = dict.fromkeys(expression(rng) for _ in range(BATCH))
        for text, type_name, value in rows([it for it in batch if it not in seen]):
            if value != "unknown" and (value != "error" or rng.random() < ERRORS_KEPT):
                yield text, type_name, value
        seen.update(batch)


def rows(expressions: list[str]) -> list[tuple[str, str, str]]:
    """An expression that makes Terraform itself crash is found by halving, and left out."""
    try:
        return list(zip(expressions, *evaluate(expressions), strict=True))
    except subprocess.CalledProcessError:
        if len(expressions) == 1:
            return []
        half = len(expressions) // 2
        return rows(expressions[:half]) + rows(expressions[half:])


def evaluate(expressions: list[str]) -> tuple[list[str], list[str]]:
    """The type of each expression, and its JSON or `error`."""
    deployed = (TESTS / "deployed.tsv").read_text(encoding="utf-8").splitlines()
    known = "".join("{0} = {2}\n".format(*line.split("\t")) for line in deployed)
    values = "".join(f'try(jsonencode({it}), "error"),\n' for it in expressions)
    typed = "".join(f"try({it}, null),\n" for it in expressions)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(TESTS / "variables.tf", folder)
        source = f"locals {{\n{known}values = [\n{values}]\ntyped = [\n{typed}]\n}}\n"
        (Path(folder) / "main.tf").write_text(source, encoding="utf-8")
        # Terraform takes a few expressions of known values for unknown, and they hold no answer.
        shown = console(folder, "[for it in local.values : base64encode(it)]")
        types = console(folder, "type(local.typed)")
    members = re.split(r"\n {4}(?=[a-z])", types.removesuffix("])"))[1:]
    texts = [line.strip().removesuffix(",") for line in shown.splitlines()[1:-1]]
    return (
        [re.sub(r"\s|,\s*(?=[\]})])|,\s*$", "", member) for member in members],
        [
            base64.b64decode(json.loads(it)).decode() if it[0] == '"' else "unknown"
            for it in texts
        ],
    )


def console(folder: str, line: str) -> str:
    done = subprocess.run(
        ["terraform", "console", "-no-color"],
        input=line,
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout.strip()


if __name__ == "__main__":
    main()
