// Which part each file becomes, and that none is lost in silence.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

import { choose, converted, download, drop, pageTest, parts, press, settled } from "./harness.js";
import { copyOf, file, folderOf, inSample, JSON_PLAN, planOf, resource, SAVED } from "./plans.js";

const OVERRIDES = JSON.stringify({ "aws_sns_topic.alarms": { $logical_id: "Pinned" } }, null, 2);
const ALL = "31 of 31 resources converted (100%)";
const utf16 = (text) => Buffer.from(`\ufeff${text}`.replaceAll("\n", "\r\n"), "utf16le");
const isPinned = async (page) =>
  (await download(page, "Download", "template.json")).includes('"Pinned"');

pageTest("the saved plan and the overrides stay when the plan's JSON is chosen", async (page) => {
  await choose(page, file("overrides.json", OVERRIDES));
  await choose(page, SAVED);
  await choose(page, JSON_PLAN);
  assert.deepEqual(await parts(page), {
    tfplan: "plan.tfplan",
    plan: "plan.json",
    overrides: "overrides.json",
  });

  await choose(page, copyOf(JSON_PLAN, "again.json"));
  assert.deepEqual(await parts(page), {
    tfplan: "plan.tfplan",
    plan: "again.json",
    overrides: "overrides.json",
  });
  assert.match(await page.textContent("#notice"), /again\.json took the place of plan\.json/);
  assert.match(await page.textContent("#notice"), /plan\.tfplan is still sent/);
  assert.equal(await page.textContent("#verdict"), ALL);
  assert.ok(await isPinned(page));
});

pageTest("the sample gives way to a plan of one's own", async (page) => {
  await press(page, "Try the sample");
  await page.getByRole("heading", { name: ALL }).waitFor();
  await choose(page, file("mine", planOf([resource("aws_sns_topic", "news")])));
  assert.deepEqual(await parts(page), { plan: "mine" });
});

pageTest(
  "each file is known by its content, whatever its name and however it was saved",
  async (page) => {
    await choose(page, copyOf(SAVED, "a.zip"));
    const forms = {
      "fixes.json": OVERRIDES,
      bom: `\ufeff${OVERRIDES}`,
      wide: utf16(OVERRIDES),
      "plan.gz": gzipSync(OVERRIDES),
    };
    for (const [name, contents] of Object.entries(forms)) {
      await choose(page, file(name, contents));
      assert.deepEqual(await parts(page), { tfplan: "a.zip", overrides: name });
      assert.ok(await isPinned(page), name);
    }

    const plan = readFileSync(JSON_PLAN, "utf8");
    const tar = execFileSync("tar", ["-cz", "-C", inSample("config"), "."]);
    const template = converted(SAVED, "--output=template", "--format=yaml").toString();
    await page.reload();
    await choose(
      page,
      file("overrides.json", gzipSync(utf16(`Running show\n${plan}`))),
      file("b", tar),
      file("c", utf16(template)),
    );
    assert.deepEqual(await parts(page), { plan: "overrides.json", sources: "b", previous: "c" });
    assert.equal(await page.textContent("#verdict"), ALL);
    assert.match(await page.textContent("#changes-title"), /^Changes/);
  },
);

pageTest(
  "a file that is no part, or a second of one, is named and replaces nothing",
  async (page) => {
    await choose(page, copyOf(JSON_PLAN, "one.json"), copyOf(JSON_PLAN, "two.json"));
    assert.match(await page.textContent("#notice"), /Not used: two\.json/);
    await choose(page, file("notes.txt", "Remember the milk"));
    assert.match(await page.textContent("#notice"), /Not used: notes\.txt/);
    await choose(page, file("cut.gz", gzipSync(OVERRIDES).subarray(0, 30)));
    assert.match(await page.textContent("#problem"), /cut\.gz cannot be read/);
    assert.deepEqual(await parts(page), { plan: "one.json" });
  },
);

pageTest("with no plan yet, the service says what a wrong file is", async (page) => {
  await choose(
    page,
    file("terraform.tfstate", '{"version": 4, "terraform_version": "1.9.8", "lineage": "a"}'),
  );
  assert.match(await page.textContent("#problem"), /^raw_state/);
  await choose(page, SAVED);
  assert.deepEqual(await parts(page), { tfplan: "plan.tfplan" });
  assert.equal(await page.textContent("#verdict"), ALL);
});

pageTest("a main.tf that contains {} is called a configuration", async (page) => {
  const main = file("main.tf", 'data "aws_region" "current" {}\n');
  await choose(page, main);
  assert.match(await page.textContent("#problem"), /^hcl_as_plan .*terraform plan -out/);

  await page.reload();
  await page.setInputFiles("#part-plan input", main);
  await page.getByRole("alert").getByText("hcl_as_plan This is a configuration (HCL)").waitFor();
});

pageTest("several files can be dropped, or a folder of them", async (page) => {
  const folder = folderOf("out", { x: readFileSync(SAVED), y: OVERRIDES });
  await drop(page, join(folder, "x"), join(folder, "y"));
  assert.deepEqual(await parts(page), { tfplan: "x", overrides: "y" });
  await page.reload();
  await drop(page, folder);
  assert.deepEqual(await parts(page), { tfplan: "out/x", overrides: "out/y" });
  assert.ok(await isPinned(page));
});

pageTest(
  "a dropped checkout gives its plan and its overrides too, and the next one its own",
  async (page) => {
    const checkout = (name, others) => {
      const folder = folderOf(name, { "README.md": "Ours", ...others });
      cpSync(inSample("config"), join(folder, "envs/prod"), { recursive: true });
      return folder;
    };
    await drop(
      page,
      checkout("one", { "envs/prod/tfplan": readFileSync(SAVED), "fixes.json": OVERRIDES }),
    );
    const { sources, ...others } = await parts(page);
    assert.match(sources, /^one\/ \(\d+ files\)/);
    assert.deepEqual(others, { tfplan: "one/envs/prod/tfplan", overrides: "one/fixes.json" });
    assert.ok(await isPinned(page));

    await drop(page, checkout("two", { "plan.json": readFileSync(JSON_PLAN) }));
    assert.deepEqual(Object.keys(await parts(page)), ["plan", "sources"]);
    assert.match(await page.textContent("#notice"), /one\/fixes\.json went with its folder/);
    assert.equal(await page.textContent("#verdict"), ALL);

    await choose(page, JSON_PLAN);
    await drop(page, checkout("three", { "plan.json": readFileSync(JSON_PLAN) }));
    assert.doesNotMatch(await page.textContent("#notice"), /Not used/);
    await drop(page, checkout("four", { "plan.json": readFileSync(inSample("applied.json")) }));
    assert.match(
      await page.textContent("#notice"),
      /Not used: four\/plan\.json; you chose plan\.json/,
    );
  },
);

pageTest(
  "a chosen folder is sent as the command reads it, without history, providers and state",
  async (page) => {
    const longPath = `${"é".repeat(60)}/notes.txt`;
    const hidden = [
      ".git/config",
      ".terraform/providers/aws",
      "terraform.tfstate",
      "old/terraform.tfstate.backup",
    ];
    const folder = folderOf("shop", {
      [longPath]: "kept",
      "big.iso": "",
      ...Object.fromEntries(hidden.map((it) => [it, "hunter2"])),
    });
    cpSync(inSample("config"), folder, { recursive: true });
    const expected = converted(JSON_PLAN, "--sources", folder, "--output=bundle");
    truncateSync(join(folder, "big.iso"), 200 << 20);
    await page.evaluate(() => {
      const { send } = XMLHttpRequest.prototype;
      XMLHttpRequest.prototype.send = function (form) {
        globalThis.sent = form.get("sources");
        send.call(this, form);
      };
    });
    await choose(page, JSON_PLAN);
    await page.setInputFiles("#folder", folder);
    await page.locator("#part-sources.filled").waitFor();
    await settled(page);
    assert.match(await page.textContent("#notice"), /too large or unreadable: shop\/big\.iso/);
    assert.deepEqual(await download(page, "Download bundle", "bundle.zip"), expected);

    const sent = Buffer.from(
      await page.evaluate(async () => [...new Uint8Array(await globalThis.sent.arrayBuffer())]),
    );
    assert.equal(gunzipSync(sent).includes("hunter2"), false);
    assert.equal(
      execFileSync("tar", ["-xzO", `shop/${longPath}`], { input: sent }).toString(),
      "kept",
    );
  },
);
