// Drives the web page in Chromium, against the built binary. CHROMIUM and TF2CFN name other binaries.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";

import { chromium } from "playwright-core";

import { inProject } from "./plans.js";

const BINARY = process.env.TF2CFN ?? inProject("target/debug/tf2cfn");
const servers = [];
let browser;
let address;
let page;
const faults = [];

// One tab serves all the tests of a file, since opening one costs more than most tests do.
before(async () => {
  address = await serve();
  browser = await chromium.launch({
    executablePath:
      process.env.CHROMIUM ??
      execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const isOurs = (url) => url.includes("//127.0.0.1:") || url.startsWith("data:");
  context.on("weberror", (fault) => faults.push(fault.error().message));
  context.on("dialog", (dialog) => faults.push(dialog.message()));
  context.on(
    "console",
    (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  context.on("request", (request) => !isOurs(request.url()) && faults.push(request.url()));
  page = await context.newPage();
});

after(async () => {
  await browser?.close();
  for (const server of servers) server.kill();
});

/** A script error, dialog, breach of the content security policy or request to another host fails it. */
export function pageTest(name, body) {
  test(name, async () => {
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.context().setOffline(false);
    await page.setViewportSize({ width: 1280, height: 900 });
    await page.goto(address);
    try {
      await body(page);
    } finally {
      assert.deepEqual(faults.splice(0), []);
    }
  });
}

export function serve(...flags) {
  const server = spawn(BINARY, ["serve", "--listen", "127.0.0.1:0", ...flags], { env: {} });
  servers.push(server);
  return new Promise((resolve, reject) => {
    server.on("error", reject).on("exit", reject);
    createInterface(server.stderr).on("line", (line) => {
      const [url] = line.match(/http:\S+/) ?? [];
      if (url) resolve(url);
    });
  });
}

/** What the command gives for a plan's path or bytes. */
export function converted(plan, ...flags) {
  const isPath = typeof plan === "string";
  const options = { input: isPath ? undefined : plan, maxBuffer: 1 << 26 };
  return execFileSync(BINARY, ["convert", isPath ? plan : "-", "--quiet", ...flags], options);
}

/** Waits until the page has nothing more to do. */
export async function settled(page) {
  await page.waitForFunction(() => {
    const signs = [...document.querySelectorAll("#progress, #result[aria-busy=true]")];
    return !signs.some((sign) => sign.checkVisibility());
  });
}

export async function choose(page, ...files) {
  await page.setInputFiles("#files", files);
  await settled(page);
}

/** Drops files and folders of the disk, as a desktop does. */
export async function drop(page, ...paths) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  await page.evaluate(() => {
    globalThis.dropped = new Promise((resolve) =>
      addEventListener("drop", () => resolve(), { once: true }),
    );
  });
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 40, data });
  }
  await page.evaluate(() => globalThis.dropped);
  await settled(page);
}

export async function setOption(page, name, value) {
  if (!(await page.isVisible("#options"))) await page.click("#settings summary");
  const control = page.locator(`[name=${name}]`);
  if (typeof value === "boolean") await control.setChecked(value);
  else if (await control.evaluate((it) => it.matches("select"))) await control.selectOption(value);
  else await control.fill(value).then(() => control.blur());
  await settled(page);
}

/** The name of the file in each part that has one. */
export function parts(page) {
  return page.$$eval("#parts .filled", (boxes) =>
    Object.fromEntries(
      boxes.map((box) => [box.id.slice(5), box.querySelector("small").textContent.split(" · ")[0]]),
    ),
  );
}

export const press = (page, name) =>
  page.getByRole("button", { name, exact: true }).first().click();

export async function download(page, button, fileName) {
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  assert.equal(saved.suggestedFilename(), fileName);
  return readFile(await saved.path());
}

/** Keeps conversions from reaching the service until the function that it gives is called. */
export async function hold(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/v1/convert*", (route) => released.then(() => route.continue()));
  return release;
}

export async function pick(page, address) {
  await page.fill("#search", address);
  await page
    .getByRole("option", { name: `${address}, ` })
    .first()
    .click();
}

export const listed = (page) =>
  page.$$eval("#resources [role=option]", (rows) => rows.map((row) => row.title));

export async function marked(page) {
  await page.locator(".marked").first().waitFor();
  return (await page.locator(".marked").allTextContents()).join("\n");
}
