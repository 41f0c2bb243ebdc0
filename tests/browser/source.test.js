// Each resource beside its source, which is read from the user's own files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { choose, converted, pageTest, pick, setOption, settled } from "./harness.js";
import { file, folderOf, HTML, inProject, planOf, resource } from "./plans.js";

const TRICKY = `resource "aws_sns_topic" "news" {
  # }
  display_name = "} \\" $\${ \${lower("}")}"
  policy       = <<-EOT
}
resource "aws_sns_topic" "news" {
  EOT
  /* } */
}`;

async function sourceOf(page, address, place) {
  await pick(page, address);
  await page.locator("#source-place").getByText(place, { exact: true }).waitFor();
  return (await page.locator("#source .code").allTextContents()).join("\n");
}

/** A plan with `aws_sns_topic.news` in the root, and `aws_sqs_queue.jobs` in the module at `source`. */
function planWithModule(source) {
  const [topic, queue] = [resource("aws_sns_topic", "news"), resource("aws_sqs_queue", "jobs")];
  const module = 'module.work["a.b"]';
  const inModule = {
    ...queue.change,
    address: `${module}.aws_sqs_queue.jobs`,
    module_address: module,
  };
  const calls = { work: { source, module: { resources: [queue.block] } } };
  const configuration = { root_module: { resources: [topic.block], module_calls: calls } };
  return file(
    "plan.json",
    JSON.stringify({
      format_version: "1.2",
      resource_changes: [topic.change, inModule],
      configuration,
    }),
  );
}

const call = (source) =>
  `module "work" {\n  for_each = { "a.b" = { source = "./no" } }\n  source = "${source}"\n}\n`;

pageTest(
  "the saved plan gives each resource's block, at the line that the service knows",
  async (page) => {
    const saved = inProject("tests/fixtures/modules/plan.tfplan");
    const yaml = converted(
      saved,
      "--output=template",
      "--format=yaml",
      "--style=readable",
    ).toString();
    const sites = [...yaml.matchAll(/^  # (\S*aws_\S+) \((\S+:\d+)\)$/gm)];
    const inModules = sites.filter(([, address]) => address.startsWith("module."));
    assert.ok(inModules.length > 0);
    await choose(page, saved);
    for (const [, address, place] of [sites[0], inModules[0], inModules.at(-1)]) {
      const [, type, name] = address.match(/(aws_\w+)\.([\w-]+)/);
      assert.match(
        await sourceOf(page, address, place),
        new RegExp(`^resource "${type}" "${name}" \\{`),
      );
    }
  },
);

pageTest("a checkout gives it too, in any archive, whatever is in its strings", async (page) => {
  const root = `${"deep/".repeat(22)}prod`;
  const folder = folderOf("repo", {
    [`${root}/main.tf`]: `\ufeff# ${HTML}\n${call("../lib")}\n${TRICKY}\n`.replaceAll("\n", "\r\n"),
    [`${root}/../lib/queue.tf.json`]: JSON.stringify({
      resource: { aws_sqs_queue: { jobs: { "//": HTML } } },
    }),
    "other/main.tf": 'resource "aws_sns_topic" "news" {}\n',
  });
  const archives = ["gnu", "pax", "ustar"].map((format) =>
    execFileSync("tar", ["-cz", `--format=${format}`, "-C", folder, "."]),
  );
  const zip =
    "import shutil, sys; sys.stdout.buffer.write(open(shutil.make_archive(sys.argv[1], 'zip', sys.argv[1]), 'rb').read())";
  await choose(page, planWithModule("../lib"));
  for (const archive of [...archives, execFileSync("python3", ["-c", zip, folder])]) {
    await choose(page, file("checkout", archive));
    assert.equal(await sourceOf(page, "aws_sns_topic.news", `${root}/main.tf:7`), TRICKY);
    const json = await sourceOf(
      page,
      'module.work["a.b"].aws_sqs_queue.jobs',
      root.replace("prod", "lib/queue.tf.json"),
    );
    assert.ok(json.includes(HTML));
  }
  assert.equal(await page.locator("main img, main script").count(), 0);
});

pageTest(
  "a fetched module and an override file are found, and a lost argument is marked",
  async (page) => {
    const manifest = {
      Modules: [{ Key: "work", Source: "acme/work/aws", Dir: ".terraform/modules/work" }],
    };
    const folder = folderOf("app", {
      "main.tf": `${call("acme/work/aws")}resource aws_sns_topic news {}\n`,
      "a_override.tf": 'resource "aws_sns_topic" "news" {\n}\n',
      ".terraform/modules/modules.json": JSON.stringify(manifest),
      ".terraform/modules/work/main.tf": 'resource "aws_sqs_queue" "jobs" {}\n',
    });
    await choose(page, planWithModule("acme/work/aws"));
    await pick(page, "aws_sns_topic.news");
    await page.getByText("Add the saved plan, or the checkout").waitFor();
    await page.setInputFiles("#folder", folder);
    await page.locator("#part-sources.filled").waitFor();
    await settled(page);
    assert.match(
      await sourceOf(page, "aws_sns_topic.news", "app/main.tf:5, app/a_override.tf:1"),
      /resource aws_sns_topic news \{\}/,
    );
    const fetched = await sourceOf(
      page,
      'module.work["a.b"].aws_sqs_queue.jobs',
      "app/.terraform/modules/work/main.tf:1",
    );
    assert.equal(fetched, 'resource "aws_sqs_queue" "jobs" {}');

    await page.reload();
    const plan = planOf([
      resource(
        "aws_sns_topic",
        "news",
        undefined,
        { name: "news" },
        { display_name: "local.label" },
      ),
    ]);
    const main =
      'resource "aws_sns_topic" "news" {\n  name = "news"\n  display_name = local.label\n}\nlocals {\n  label = uuid()\n}\n';
    await choose(page, file("plan.json", plan), file("main.tf", main));
    await sourceOf(page, "aws_sns_topic.news", "main.tf:1");
    assert.deepEqual(await page.locator("#source .lost").allTextContents(), [
      "  display_name = local.label",
    ]);
  },
);

pageTest("where two folders could be the root module's, the page does not guess", async (page) => {
  const main = (name) => `resource "aws_sns_topic" "news" {\n  name = "${name}"\n}\n`;
  const plan = JSON.parse(planOf([resource("aws_sns_topic", "news", undefined, { name: "live" })]));
  const files = {
    "live/main.tf": main("live"),
    "test/main.tf": main("test"),
    "plan.json": JSON.stringify({ ...plan, terraform_version: "1.9.8" }),
  };
  await page.setInputFiles("#folder", folderOf("repo", files));
  await sourceOf(page, "aws_sns_topic.news", "repo/live/main.tf:1, repo/test/main.tf:1");
  assert.match(await page.textContent("#source-note"), /Set root/);
  await setOption(page, "root", "live");
  assert.equal(
    await sourceOf(page, "aws_sns_topic.news", "repo/live/main.tf:1"),
    main("live").trim(),
  );
});
