// The two ways to the CDK in docs/migration.md. CDK_CASES names a folder of other cases to try in place of these.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { differences } from "../../examples/cdk/compare.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const MIGRATE = path.join(ROOT, "examples/cdk/migrate.js");
const cdk = createRequire(MIGRATE)("aws-cdk-lib");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "tf2cfn-cdk-test-"));
after(() => fs.rmSync(scratch, { recursive: true }));

const others = process.env.CDK_CASES;
const CASES = others
  ? fs.readdirSync(others).map((name) => [path.join(others, name), "plan.json"])
  : [
      [path.join(ROOT, "examples/orders-api"), "plan.json"],
      // It has ApplyImmediately, and secrets.
      [path.join(ROOT, "tests/fixtures/databases"), "plan.json"],
      [path.join(ROOT, "tests/fixtures/buckets"), "applied.json", "--mode=import"],
    ];

function converted(folder, plan, ...flags) {
  const inputs = [path.join(folder, plan), "--sources", path.join(folder, "config")];
  const text = execFileSync(path.join(ROOT, "target/debug/tf2cfn"), ["convert", "--quiet", "--output=template", ...inputs, ...flags]);
  const file = path.join(fs.mkdtempSync(path.join(scratch, "case-")), "template.json");
  fs.writeFileSync(file, text);
  return file;
}

function migrate(file) {
  return spawnSync(process.execPath, [MIGRATE, file, "shop"], { cwd: path.dirname(file), encoding: "utf8" });
}

for (const [folder, ...request] of CASES) {
  test(`CfnInclude synthesises ${path.basename(folder)} as it is`, () => {
    const templateFile = converted(folder, ...request);
    const app = new cdk.App({ outdir: path.join(path.dirname(templateFile), "out"), analyticsReporting: false });
    const stack = new cdk.Stack(app, "shop");
    new cdk.cloudformation_include.CfnInclude(stack, "Template", { templateFile });
    const synthesised = app.synth().getStackByName("shop").template;
    assert.deepEqual(differences(JSON.parse(fs.readFileSync(templateFile)), synthesised), []);
  });

  test(`cdk migrate makes an app of ${path.basename(folder)} that deploys the same`, () => {
    const { status, stdout, stderr } = migrate(converted(folder, ...request));
    assert.equal(status, 0, stderr);
    assert.match(stdout, /with their logical IDs and values/);
  });
}

test("a changed value, a lost policy and a lost resource are differences, and a spelling is none", () => {
  const queue = { Type: "AWS::SQS::Queue", UpdateReplacePolicy: "Retain", Properties: { QueueName: { "Fn::Sub": "${Name}-jobs" }, DelaySeconds: 5 } };
  const original = { Resources: { Queue: queue, Topic: { Type: "AWS::SNS::Topic" } } };
  const joined = { "Fn::Join": ["-", [{ Ref: "Name" }, "jobs"]] };
  const changed = { Resources: { Queue: { Type: queue.Type, Properties: { QueueName: joined, DelaySeconds: 6 } } } };
  assert.deepEqual(
    differences(original, changed).map((difference) => difference.path.join(".")),
    ["Resources.Queue.UpdateReplacePolicy", "Resources.Queue.Properties.DelaySeconds", "Resources.Topic"],
  );
});

test("a portable template is left to CfnInclude", () => {
  const { status, stderr } = migrate(converted(path.join(ROOT, "tests/fixtures/portable"), "plan.json", "--portable"));
  assert.equal(status, 1);
  assert.match(stderr, /does not keep a template's Conditions/);
});
