// Changes, stacks and imports.

import assert from "node:assert/strict";

import {
  choose,
  converted,
  download,
  listed,
  marked,
  pageTest,
  press,
  setOption,
} from "./harness.js";
import { file, HTML, inSample, JSON_PLAN, planOf, resource, SAVED } from "./plans.js";

pageTest("with what is deployed, in any form, the changes come first", async (page) => {
  const queue = (name) => resource("aws_sqs_queue", "jobs", undefined, { name });
  const topic = (label) =>
    resource("aws_sns_topic", "news", undefined, { name: "news", display_name: label });
  const first = planOf([
    queue("one"),
    topic("Old"),
    resource("aws_sns_topic", "gone", HTML, { name: "gone" }),
  ]);
  const second = planOf([
    queue("two"),
    topic("New"),
    resource("aws_sns_topic", "fresh", undefined, { name: "fresh" }),
  ]);
  const printed = JSON.stringify(
    { TemplateBody: JSON.parse(converted(first, "--output=template")) },
    null,
    4,
  );
  const forms = [
    file("a.json", converted(first)),
    file("b.zip", converted(first, "--output=bundle")),
    file("c.txt", converted(first, "--output=template", "--format=yaml")),
    file("d.json", Buffer.from(printed)),
  ];
  for (const previous of forms) {
    await page.reload();
    await page.setInputFiles("#files", [file("plan.json", second), previous]);
    await page
      .getByRole("heading", { name: "Changes: 1 to add, 1 to update, 1 to replace, 1 to remove" })
      .waitFor();
  }
  assert.equal(await page.locator("#result > :visible").first().getAttribute("id"), "changes");
  assert.equal(await page.textContent("#losses"), "1 loses data");
  assert.deepEqual(await page.locator(".sign").allTextContents(), ["+/-", "-", "~", "+"]);
  const rows = await page.locator("#change-list li").allTextContents();
  assert.match(rows[0], /aws_sqs_queue\.jobs.*loses data.*QueueName/);
  assert.ok(rows[1].includes(HTML));
  assert.equal(await page.locator("main img, main script").count(), 0);
  await page.locator("#changes").getByRole("button", { name: "aws_sns_topic.news" }).click();
  assert.match(await marked(page), /"DisplayName": "New"/);
  assert.match(await page.textContent("#detail"), /Changesto updateAWS::SNS::Topic: DisplayName/);
  await page.selectOption("#filter", "change: replace");
  assert.deepEqual(await listed(page), ["aws_sqs_queue.jobs"]);
  assert.match((await download(page, "Download report", "report.md")).toString(), /1 to replace/);

  await page.getByLabel("Plan JSON").first().setInputFiles(file("plan.json", first));
  await page.getByRole("heading", { name: "Changes: none" }).waitFor();
  await page.getByRole("button", { name: "Remove Previous" }).click();
  await page.locator("#changes").waitFor({ state: "hidden" });
});

pageTest("nested stacks have the same links as one template", async (page) => {
  await choose(page, JSON_PLAN, SAVED);
  const links = await page.textContent("#graph-caption");
  assert.match(links, /\d\d links/);
  await setOption(page, "split", "always");
  assert.equal(await page.textContent("#stacks-title"), "1 stack, with 1 nested stack");
  assert.equal(await page.textContent("#graph-caption"), links);
  await page.fill("#search", "aws_lambda_function");
  await page.press("#search", "Enter");
  assert.match(await marked(page), /AWS::Lambda::Function/);
});

pageTest("one click gives every stack, in order, with what passes between them", async (page) => {
  const topic = resource("aws_sns_topic", "far", undefined, { region: "us-east-1" });
  const values = { region: "eu-west-1", protocol: "email", endpoint: "a@example.com" };
  const reader = resource("aws_sns_topic_subscription", "near", undefined, values, {
    topic_arn: "aws_sns_topic.far",
  });
  const plan = planOf([
    topic,
    reader,
    resource("aws_sqs_queue", "jobs", undefined, { region: "eu-west-1" }),
  ]);
  const { stacks } = JSON.parse(converted(plan, "--stacks=all"));
  const [input] = Object.keys(stacks[1].inputs);
  await choose(page, file("plan.json", plan));
  assert.equal(await page.isVisible("#stacks"), false);
  await press(page, "Use stacks=all");
  await page.getByRole("heading", { name: "2 stacks, in the order of deployment" }).waitFor();
  assert.deepEqual(await page.locator("#stacks h3").allTextContents(), [
    "1. us-east-1",
    "2. eu-west-1",
  ]);
  const passed = () =>
    page.locator("#stack-list > li > details .values > li > *").allTextContents();
  assert.deepEqual(await passed(), ["aws_sns_topic.far", input, "aws_sns_topic_subscription.near"]);
  assert.equal(await page.locator("#result .primary:visible").textContent(), "Download bundle");

  await press(page, "2 resources");
  assert.deepEqual(await listed(page), ["aws_sns_topic_subscription.near", "aws_sqs_queue.jobs"]);
  await page.locator("#stacks").getByRole("button", { name: "aws_sns_topic.far" }).click();
  assert.match(await marked(page), /AWS::SNS::Topic/);
  assert.match(
    await page.textContent("#detail"),
    /in us-east-1.*Needed byaws_sns_topic_subscription\.near/,
  );
  assert.deepEqual(
    JSON.parse(await download(page, "Download", "us-east-1-template.json")),
    stacks[0].template,
  );

  await page.selectOption("#format", "yaml");
  await setOption(page, "split", "always");
  assert.deepEqual(await passed(), ["aws_sns_topic.far", input, "aws_sns_topic_subscription.near"]);
  assert.equal(await page.inputValue("#file"), "stacks/us-east-1/nested/Main.yaml");
  assert.equal(await page.textContent("#stacks .nested summary"), "Takes 1 value from us-east-1");
});

pageTest("an import shows its steps, and the bundle is the main action", async (page) => {
  const applied = inSample("applied.json");
  const answer = JSON.parse(converted(applied, "--mode=import"));
  await setOption(page, "mode", "import");
  await choose(page, applied);
  assert.equal(await page.textContent("#verdict"), "30 of 31 resources to import (96%)");
  assert.deepEqual(await page.locator("#import-steps strong").allTextContents(), [
    "Download the bundle",
    `Import ${answer.import.steps[0].resources_to_import.length} CloudFormation resources`,
    "Add the outputs",
    "Detect drift",
    "Release from Terraform",
  ]);
  assert.equal(await page.textContent("#import pre"), answer.import.removed_blocks);
  assert.match(
    await page.textContent("#staying"),
    /1 resource that cannot be importedaws_s3_object\.worker/,
  );
  assert.equal(await page.locator("#result .primary:visible").textContent(), "Download bundle");
  assert.deepEqual(
    await download(page, "Download bundle", "bundle.zip"),
    converted(applied, "--mode=import", "--output=bundle"),
  );

  await choose(page, JSON_PLAN);
  assert.match(await page.textContent("#import-note"), /nothing to import/);
});
