"""Gives every `aws` command of some runbooks to the real AWS CLI.

The CLI sends a request only after it has parsed the arguments, read the files and validated them, so a
command passes if moto hears from it. moto's answer does not count: it neither imports nor detects drift.
"""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from workbench import (
    SAMPLE,
    Moto,
    blocks,
    running_moto,
    settings,
    unpack_bundle,
    ways_back,
)


@pytest.fixture(name="moto", scope="module")
def moto_with_bucket(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Moto]:
    home = tmp_path_factory.mktemp("home")
    with running_moto(home) as moto:
        assert refusal(moto, "aws s3 mb s3://uploads --region eu-west-1", home) is None
        yield moto


def refusal(moto: Moto, script: str, folder: Path) -> str | None:
    """What the CLI said, if it sent nothing."""
    before = moto.requests()
    # A waiter would poll for an hour for a state that moto never reaches. This ends it at its first answer.
    waiting = f'"$(grep -c " HTTP/1.1" {moto.log})" -le {before}'
    wrapper = f"""aws() {{
        [ "$2" = wait ] || {{ command aws "$@"; return; }}
        "$(type -P aws)" "$@" &
        while [ {waiting} ] && kill -0 $! 2> /dev/null; do sleep 0.1; done
        kill $! 2> /dev/null
    }}
    """
    done = subprocess.run(
        ["bash", "-uc", wrapper + script],
        cwd=folder,
        env=moto.environment,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    return None if moto.requests() > before else done.stderr


def run_runbook(moto: Moto, folder: Path, *arguments: str | Path) -> list[str]:
    """Returns the `aws` commands, all of which have passed."""
    runbook = unpack_bundle(folder, *arguments)
    for asset in json.loads((folder / "report.json").read_text())["assets"]:
        file = folder / "terraform" / asset["path"]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("code")
    variables = settings(runbook, TF_DIR=folder / "terraform", BUCKET="uploads")
    variables += "DETECTION=1b2c3d4e-0000-0000-0000-123456789012\n"
    lines = "\n".join(blocks(runbook)).splitlines() + ways_back(runbook, "aws")
    commands = []
    for line in dict.fromkeys(lines):
        if line.startswith("sed "):
            subprocess.run(["bash", "-euc", variables + line], cwd=folder, check=True)
        elif "aws " in line:
            assert refusal(moto, variables + line, folder) is None, line
            commands.append(line)
    assert not any(
        "@BUCKET" in it.read_text() for it in folder.rglob("*parameters.json")
    )
    return commands


def test_a_command_that_the_cli_refuses_is_noticed(moto: Moto, tmp_path: Path) -> None:
    (tmp_path / "bad.json").write_text('[{"ResourceType": "AWS::SNS::Topic"}]')
    command = "aws cloudformation create-change-set --region eu-west-1 --stack-name s"
    arguments = "--change-set-name c --resources-to-import file://bad.json"
    said = refusal(moto, f"{command} {arguments}", tmp_path)
    assert said and "LogicalResourceId" in said


def test_nested_stacks_with_assets_and_secrets(moto: Moto, tmp_path: Path) -> None:
    plan = (SAMPLE / "plan.json", "--tfplan", SAMPLE / "plan.tfplan")
    commands = run_runbook(moto, tmp_path, *plan, "--split=always", "--format=yaml")
    assert sum(it.startswith("aws s3 cp") for it in commands) >= 2
    assert any("--include-nested-stacks" in it for it in commands)


def test_an_import_in_two_steps_with_large_templates(
    moto: Moto, tmp_path: Path
) -> None:
    def topic(number: int) -> dict[str, object]:
        name = f"topic-{number}-{'x' * 80}"
        arn = f"arn:aws:sns:eu-west-1:123456789012:{name}"
        values = {"id": arn, "arn": arn, "name": name}
        return {"address": f"aws_sns_topic.t[{number}]", "values": values}

    root = {"resources": [topic(number) for number in range(201)]}
    values = {"root_module": root, "outputs": {"name": {"value": "topics"}}}
    state = tmp_path / "state.json"
    state.write_text(json.dumps({"format_version": "1.0", "values": values}))
    commands = run_runbook(moto, tmp_path, state, "--mode=import")
    assert sum("--template-url" in it for it in commands) == 3
    assert sum("--resources-to-import" in it for it in commands) == 2
