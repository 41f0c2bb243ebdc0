"""Deploys a converted plan to moto's CloudFormation, and reads back what the stack made."""

import ast
import io
import json
import zipfile

import boto3
import pytest
from workbench import REGION, SAMPLE, convert, running_moto


@pytest.fixture(name="client")
def moto_client(tmp_path):
    with running_moto(tmp_path, MOTO_IAM_LOAD_MANAGED_POLICIES="true") as moto:
        session = boto3.Session("testing", "testing", region_name=REGION)
        endpoint = moto.environment["AWS_ENDPOINT_URL"]
        yield lambda service: session.client(service, endpoint_url=endpoint)


def upload_assets(s3, report):
    s3.create_bucket(
        Bucket="assets", CreateBucketConfiguration={"LocationConstraint": REGION}
    )
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as code:
        code.writestr("index.mjs", "")
    for asset in report["assets"]:
        s3.put_object(Bucket="assets", Key=asset["key"], Body=archive.getvalue())


def test_a_policy_and_an_environment_hold_the_arns_that_the_stack_made(client):
    plan = (SAMPLE / "plan.json", "--tfplan", SAMPLE / "plan.tfplan")
    targets = ("--target=aws_lambda_function.api", "--target=aws_iam_role.worker")
    answer = json.loads(convert(*plan, *targets))
    upload_assets(client("s3"), answer["report"])
    client("cloudformation").create_stack(
        StackName="orders",
        TemplateBody=json.dumps(answer["template"]),
        Parameters=[{"ParameterKey": "AssetBucket", "ParameterValue": "assets"}],
        Capabilities=answer["report"]["capabilities"],
    )

    [topic] = (topic["TopicArn"] for topic in client("sns").list_topics()["Topics"])
    dead_letters = client("sqs").get_queue_url(QueueName="orders-staging-dlq")[
        "QueueUrl"
    ]
    queue = client("sqs").get_queue_attributes(
        QueueUrl=dead_letters, AttributeNames=["QueueArn"]
    )["Attributes"]
    stream = client("dynamodb").describe_table(TableName="orders-staging")["Table"][
        "LatestStreamArn"
    ]

    policy = client("iam").get_role_policy(
        RoleName="orders-staging-worker", PolicyName="consume"
    )["PolicyDocument"]
    # moto gives back a policy that a stack made as the text of a Python dictionary.
    policy = ast.literal_eval(policy)
    assert [statement["Resource"] for statement in policy["Statement"]] == [
        stream,
        topic,
        queue["QueueArn"],
    ]

    function = client("lambda").get_function_configuration(
        FunctionName="orders-staging-api"
    )
    assert function["Environment"]["Variables"]["TOPIC_ARN"] == topic
    assert function["Environment"]["Variables"]["TABLE_NAME"] == "orders-staging"
