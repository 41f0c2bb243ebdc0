// Search, filters, links and Back.

import assert from "node:assert/strict";

import { choose, converted, listed, marked, pageTest, pick, press } from "./harness.js";
import { file, JSON_PLAN, planOf, resource, SAVED } from "./plans.js";

pageTest("the sample can be explored by keyboard alone", async (page) => {
  await page.getByRole("button", { name: "Try the sample" }).press("Enter");
  await page.locator("#result").waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("aws_lambda_function");
  await page.keyboard.press("ArrowDown");
  assert.match(await page.textContent("#detail h2"), /^aws_lambda_function\./);
  assert.match(await marked(page), /AWS::Lambda::Function/);

  await page
    .locator("#detail")
    .getByRole("button", { name: /^aws_iam_role\./ })
    .first()
    .press("Enter");
  assert.match(await marked(page), /AWS::IAM::Role/);
  assert.match(await page.textContent("#graph-caption"), /^aws_iam_role\./);
});

pageTest("a filter narrows the list, and a fold leads to its parent", async (page) => {
  await choose(page, JSON_PLAN, SAVED);
  await page.locator("#legend").getByRole("button", { name: "folded" }).click();
  const options = page.locator("#resources").getByRole("option");
  assert.equal(await options.count(), await options.filter({ hasText: "folded" }).count());
  await options.filter({ hasText: "aws_iam_role_policy_attachment" }).first().click();
  assert.match(await page.textContent("#detail"), /Went into.*AWS::IAM::Role/);
  assert.doesNotMatch(await page.textContent("#notes"), /source_missing/);
});

pageTest("a skip is traced to its first cause, and drawn in its colour", async (page) => {
  const subnet = resource(
    "aws_subnet",
    "inner",
    undefined,
    { cidr_block: "10.0.0.0/24" },
    { vpc_id: "aws_vpc.far" },
  );
  const vpc = resource("aws_vpc", "far", undefined, {}, { cidr_block: "local.hidden" });
  await choose(page, file("plan.json", planOf([subnet, vpc])));
  await page.getByRole("option", { name: "aws_subnet.inner" }).click();
  assert.match(await page.textContent("#detail"), /First causeaws_vpc\.far/);

  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.waitForFunction(() => {
      const canvas = document.getElementById("graph");
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const colour = getComputedStyle(document.querySelector(".dot.skipped")).backgroundColor.match(
        /\d+/g,
      );
      return data.some(
        (_, at) =>
          at % 4 === 0 && colour.every((part, index) => Math.abs(data[at + index] - part) < 24),
      );
    });
  }
});

pageTest("search finds a loss's reason, its attribute and a CloudFormation type", async (page) => {
  await choose(page, SAVED);
  const { lost } = JSON.parse(converted(SAVED)).report;
  const addresses = (entries) => [...new Set(entries.map(({ address }) => address))].sort();
  const searches = {
    terraform_only: addresses(lost.filter(({ reason }) => reason === "terraform_only")),
    force_destroy: ["aws_s3_bucket.artifacts"],
    "aws::sqs::queue": ["aws_sqs_queue.dead_letter", "aws_sqs_queue.fulfilment"],
    "no such thing": [],
  };
  for (const [words, expected] of Object.entries(searches)) {
    await page.fill("#search", words);
    assert.deepEqual((await listed(page)).sort(), expected, words);
  }
  assert.ok(await page.isVisible("#no-match"));
  await page.fill("#search", "");
  await page.selectOption("#filter", "lost: terraform_only");
  assert.deepEqual((await listed(page)).sort(), searches.terraform_only);
});

pageTest("a list that is cut short opens", async (page) => {
  const skips = Array.from({ length: 900 }, (_, index) =>
    resource("aws_no_such_type", `it${index}`),
  );
  await choose(page, file("plan.json", planOf(skips)));
  await page.locator("#detail").getByText("and 860 more").press("Enter");
  assert.equal(await page.locator("#detail li").count(), 900);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("#detail h2"), "aws_no_such_type.it40");
});

pageTest("Back and Forward retrace the choices, with no address in the history", async (page) => {
  await choose(page, SAVED);
  const start = page.url();
  await pick(page, "aws_lambda_function.api");
  await page.locator("#detail").getByRole("button", { name: "aws_iam_role.api" }).click();
  await page.locator("#legend").getByRole("button", { name: "folded" }).click();
  assert.equal(page.url(), start);
  assert.equal(await page.evaluate(() => typeof history.state), "number");

  await page.goBack();
  await page.locator("#legend [aria-pressed=true]").waitFor({ state: "detached" });
  assert.equal(await page.inputValue("#search"), "aws_lambda_function.api");
  await page.goBack();
  await page.getByRole("heading", { name: "aws_lambda_function.api" }).waitFor();
  assert.match(await marked(page), /AWS::Lambda::Function/);
  await page.goBack();
  await page.getByText("Choose a resource").waitFor();
  await page.goForward();
  await page.getByRole("heading", { name: "aws_lambda_function.api" }).waitFor();
});

pageTest("what a detail puts in backticks is code", async (page) => {
  await choose(page, JSON_PLAN);
  assert.ok(
    (await page.locator("#detail p > code").allTextContents()).includes("inline_policy[0].policy"),
  );
  assert.doesNotMatch(await page.textContent("main"), /`/);
  await pick(page, "aws_lambda_function.api");
  assert.doesNotMatch(await page.textContent("#detail"), /`/);
});

pageTest(
  "one click turns on the option that a skip names, and the resource stays chosen",
  async (page) => {
    const secret = resource("aws_ssm_parameter", "key", undefined, {
      name: "key",
      type: "SecureString",
      value: "a",
    });
    await choose(page, file("plan.json", planOf([secret, resource("aws_sns_topic", "news")])));
    assert.equal(await page.textContent("#offers"), "Turn on custom_resources for 1 finding");
    await pick(page, "aws_ssm_parameter.key");
    await page
      .locator("#detail")
      .getByRole("button", { name: "Turn on custom_resources" })
      .press("Enter");
    await page.getByRole("heading", { name: "2 of 2" }).waitFor();
    assert.match(await marked(page), /Custom::/);
    assert.equal(await page.textContent("#options-set"), "custom_resources=true");
    assert.equal(await page.locator(".offer").count(), 0);
    assert.equal(await page.evaluate(() => document.activeElement.id), "detail");
  },
);
