// What the page says when something goes wrong, and that it can be seen.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { choose, converted, download, hold, pageTest, press, serve, setOption } from "./harness.js";
import { file, JSON_PLAN, planOf, resource, SAVED } from "./plans.js";

/** Waits for a message, and checks that all of it is in the window. */
async function inView(page, text) {
  await page.getByRole("alert").getByText(text).waitFor();
  const { y, height } = await page.locator("#problem").boundingBox();
  assert.ok(y >= 0 && y + height <= page.viewportSize().height, `${text} is at ${y}`);
}

pageTest("an error is in view, under open options and far down the page", async (page) => {
  await page.setViewportSize({ width: 400, height: 600 });
  await choose(page, SAVED);
  await setOption(page, "region", "nowhere");
  await inView(page, "invalid_option");
  assert.doesNotMatch(await page.textContent("#problem"), /`/);
  await setOption(page, "region", "");

  await page.route(
    "**/v1/convert*",
    (route) => route.fulfill({ status: 502, body: "Bad Gateway" }),
    { times: 1 },
  );
  await page.selectOption("#format", "yaml");
  await page.locator("#graph").scrollIntoViewIfNeeded();
  await inView(page, "A proxy answered 502");
  await press(page, "Try again");
  await page.locator("#template").getByText("AWSTemplateFormatVersion").waitFor();
});

pageTest("cancelling says so, and can be undone", async (page) => {
  const release = await hold(page);
  await page.setInputFiles("#files", SAVED);
  await page.getByText("Sending").waitFor();
  await press(page, "Cancel");
  await inView(page, "Cancelled");
  release();
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "31 of 31" }).waitFor();
  assert.equal(await page.isVisible("#problem"), false);
});

pageTest("with the service down, the sample and a plan each say so", async (page) => {
  await page.locator("[name=strict]").waitFor({ state: "attached" });
  await page.context().setOffline(true);
  await press(page, "Try the sample");
  await inView(page, "The service cannot be reached");
  await press(page, "Dismiss");
  await choose(page, SAVED);
  await inView(page, "The service cannot be reached");
  await page.context().setOffline(false);
  await press(page, "Try again");
  await page.getByRole("heading", { name: "31 of 31" }).waitFor();
});

pageTest(
  "a token is asked for in a person's words, and works however it was pasted",
  async (page) => {
    await page.goto(await serve("--tokens", "open-sesame"));
    assert.equal(await page.isVisible("#token"), false);
    await choose(page, file("plan.json", planOf([resource("aws_sns_topic", "news")])));
    await inView(page, "This service needs a token");
    assert.doesNotMatch(await page.textContent("#problem"), /Authorization/);
    const enter = async (text) => {
      await page.fill("#token", text);
      await page.press("#token", "Enter");
    };
    await page.keyboard.type("open–sesame\n");
    await inView(page, "not ASCII");
    const pasted = [
      "Bearer open-sesame",
      "“open-sesame”",
      " 'Authorization: Bearer open-sesame'\u200b",
      "bearer ‘open-sesame’",
    ];
    for (const text of pasted) {
      await enter("wrong");
      await inView(page, "did not accept this token");
      await enter(text);
      await page.getByRole("heading", { name: "1 of 1" }).waitFor();
    }
    const kept = await page.evaluate(() => [
      location.search + location.hash,
      localStorage.length,
      sessionStorage.length,
      document.cookie,
    ]);
    assert.deepEqual(kept, ["", 0, 0, ""]);
  },
);

pageTest("a token is asked for when the refusal cuts an upload off", async (page) => {
  await page.goto(await serve("--tokens", "open-sesame"));
  await page.route("**/v1/convert*", (route) => route.abort("connectionreset"));
  await choose(page, SAVED);
  await inView(page, "This service needs a token");
});

pageTest("a failure of strict has the service's counts, once, and the report", async (page) => {
  const exclude = "aws_sns_topic_subscription.on_call";
  await setOption(page, "exclude", exclude);
  await setOption(page, "strict", true);
  await choose(page, JSON_PLAN);
  await inView(page, "strict_failed");
  assert.doesNotMatch(await page.textContent("#problem"), /\d/);

  const report = await download(page, "Download report", "report.md");
  assert.deepEqual(report, converted(JSON_PLAN, "--output=markdown", `--exclude=${exclude}`));
  const refusal = await page.request.post(
    `${page.url()}v1/convert?strict=true&exclude=${exclude}`,
    { data: readFileSync(JSON_PLAN) },
  );
  const {
    detail,
    report: { skipped, lost },
  } = await refusal.json();
  const legend = (await page.locator("#legend button").allTextContents())
    .join(", ")
    .replace(/attributes? /g, "");
  const counts = (text) => text.match(/\d+ (skipped|lost|assumed)/g);
  assert.deepEqual(counts(legend), counts(detail));
  assert.notDeepEqual(counts(detail).slice(0, 2), [
    `${skipped.length} skipped`,
    `${lost.length} lost`,
  ]);
  assert.equal(await page.isVisible("#download"), false);

  await press(page, "Turn off strict");
  await page.locator("#download").waitFor();
});

pageTest("the API's viewer has our title, and needs nothing from elsewhere", async (page) => {
  const [viewer] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name: "API" }).click(),
  ]);
  await viewer.getByText("Convert a plan", { exact: true }).waitFor();
  assert.equal(await viewer.title(), "tf2cfn: the API");
});
