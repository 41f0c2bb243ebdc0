// What is shown and downloaded is of the form as it stands, in the service's own bytes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import {
  choose,
  converted,
  download,
  hold,
  marked,
  pageTest,
  pick,
  press,
  setOption,
  settled,
} from "./harness.js";
import { file, HTML, inProject, JSON_PLAN, planOf, resource, SAVED } from "./plans.js";

pageTest("a key that holds HTML stays text, from upload to download", async (page) => {
  const plan = planOf([
    resource("aws_sns_topic", "news", HTML, { name: "news", display_name: HTML }),
    resource("aws_no_such_type", "it", HTML),
  ]);
  await choose(page, file("plan.json.gz", gzipSync(plan)));
  assert.equal(await page.textContent("#verdict"), "1 of 2 resources converted (50%)");
  assert.equal(await page.textContent("#exactness"), "incomplete");
  assert.match(await page.textContent("#detail"), /aws_no_such_type\.it\["<img/);

  await page.getByRole("option", { name: "aws_sns_topic" }).click();
  assert.equal(await page.textContent("#detail h2"), `aws_sns_topic.news["${HTML}"]`);
  assert.ok((await marked(page)).includes(`"DisplayName": "${HTML}"`));
  assert.equal(await page.locator("main img, main script").count(), 0);

  const expected = (...flags) => converted(plan, ...flags);
  const json = await download(page, "Download", "template.json");
  assert.deepEqual(json, expected("--output=template"));
  await page.getByRole("button", { name: "Copy" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), json.toString());

  await page.selectOption("#format", "yaml");
  await page.locator(".marked", { hasText: /Type: .?AWS::SNS::Topic/ }).waitFor();
  const readable = ["--format=yaml", "--style=readable"];
  assert.deepEqual(
    await download(page, "Download", "template.yaml"),
    expected("--output=template", ...readable),
  );
  assert.deepEqual(
    await download(page, "Download report", "report.md"),
    expected("--output=markdown"),
  );
  assert.deepEqual(
    await download(page, "Download bundle", "bundle.zip"),
    expected("--output=bundle", ...readable),
  );

  await page.locator("#template .muted", { hasText: "# aws_sns_topic." }).first().waitFor();
  await page.selectOption("#format", "plain");
  await page.locator("#template .muted").first().waitFor({ state: "detached" });
  assert.deepEqual(
    await download(page, "Download", "template.yaml"),
    expected("--output=template", "--format=yaml"),
  );
});

pageTest("the saved plan is enough", async (page) => {
  await choose(page, SAVED);
  const whole = converted(JSON_PLAN, "--tfplan", SAVED, "--output=markdown");
  assert.deepEqual(await download(page, "Download report", "report.md"), whole);
});

pageTest("a download straight after typing an option has that option", async (page) => {
  await choose(page, SAVED);
  await page.click("#settings summary");
  const buttons = [
    ["Download bundle", "bundle.zip", "bundle", "aws_sns_topic_subscription.on_call"],
    ["Download", "template.json", "template", "aws_lambda_permission.api"],
  ];
  for (const [button, name, output, address] of buttons) {
    await page.fill("[name=exclude]", address);
    assert.equal(await page.getAttribute("#result", "aria-busy"), "true");
    assert.deepEqual(
      await download(page, button, name),
      converted(SAVED, `--output=${output}`, `--exclude=${address}`),
    );
    await settled(page);
    assert.match(await page.textContent("#verdict"), /^30 of 31/);
  }
});

pageTest("a download that is under way follows a change of the form", async (page) => {
  await choose(page, SAVED);
  const release = await hold(page);
  const bundle = download(page, "Download bundle", "bundle.zip");
  await page.locator("#progress").waitFor();
  await page.click("#settings summary");
  await page.check("[name=exports]");
  release();
  assert.deepEqual(await bundle, converted(SAVED, "--output=bundle", "--exports"));
});

pageTest("the result goes with its files, and with options that are refused", async (page) => {
  await choose(page, JSON_PLAN, SAVED);
  await press(page, "Remove Saved plan");
  await page.getByRole("heading", { name: "21 of 31" }).waitFor();
  await setOption(page, "region", "nowhere");
  assert.equal(await page.isVisible("#result"), false);
  await press(page, "Reset the options");
  await page.getByRole("heading", { name: "21 of 31" }).waitFor();
  await press(page, "Remove Plan JSON");
  await page.locator("#result").waitFor({ state: "hidden" });
});

pageTest("downloads in quick succession all arrive, and YAML is YAML at once", async (page) => {
  await choose(page, SAVED);
  const saved = new Map();
  const all = new Promise((resolve) => {
    page.on("download", (it) => saved.set(it.suggestedFilename(), it).size === 3 && resolve());
  });
  const release = await hold(page);
  await page.selectOption("#format", "yaml");
  for (const button of ["Download", "Download report", "Download bundle"])
    await press(page, button);
  release();
  await Promise.race([all, page.locator("#problem").waitFor()]);
  const yaml = ["--format=yaml", "--style=readable"];
  for (const [name, output] of [
    ["template.yaml", "template"],
    ["report.md", "markdown"],
    ["bundle.zip", "bundle"],
  ]) {
    assert.deepEqual(
      readFileSync(await saved.get(name).path()),
      converted(SAVED, `--output=${output}`, ...yaml),
      name,
    );
  }
});

pageTest(
  "JSON keeps the order of numeric keys, on the page and in every template",
  async (page) => {
    const environment = [{ variables: { 10: "ten", 9: "nine", "01": "one" } }];
    const values = {
      function_name: "f",
      role: "arn:aws:iam::123456789012:role/r",
      package_type: "Image",
      image_uri: "r/i",
      environment,
    };
    const plan = planOf([resource("aws_lambda_function", "f", undefined, values)]);
    const expected = converted(plan, "--output=template");
    assert.match(expected.toString(), /"01".*"10".*"9"/s);
    await choose(page, file("plan.json", plan));
    assert.deepEqual(await download(page, "Download", "template.json"), expected);

    await setOption(page, "split", "always");
    await pick(page, "aws_lambda_function.f");
    assert.match(await marked(page), /"01".*"10".*"9"/s);
    assert.equal(
      (await download(page, "Download", "Main.json"))
        .toString()
        .match(/"(01|10|9)"/g)
        .join(),
      '"01","10","9"',
    );
  },
);

pageTest(
  "the page has every option of the API, and shows those that are set when collapsed",
  async (page) => {
    const { paths } = JSON.parse(readFileSync(inProject("openapi/openapi.json")));
    const names = paths["/v1/convert"].post.parameters.map(({ name }) => name);
    await setOption(page, "exclude", "module.a\nmodule.b");
    await setOption(page, "portable", true);
    const controls = await page.$$eval("#options [name]", (all) => all.map(({ name }) => name));
    assert.deepEqual(["output", "format", "style", ...controls].sort(), names.sort());
    await page.click("#settings summary");
    assert.deepEqual(await page.locator("#options-set code:visible").allTextContents(), [
      "exclude=module.a,module.b",
      "portable=true",
    ]);
  },
);
