#!/usr/bin/env node
// Turns a template of tf2cfn's into a CDK app in TypeScript, and checks that the app deploys the same.
// It runs `cdk migrate`, which refuses some properties and silently changes others. docs/migration.md lists them.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { differences } from "./compare.js";
import { withOverrides, withParameters, withPlainTextAllowed, withUnknownTypes } from "./mend.js";
import { prepare } from "./prepare.js";

const USAGE = "Usage: node migrate.js TEMPLATE.json STACK_NAME";
const MODULES = fileURLToPath(new URL("node_modules", import.meta.url));
// `cdk migrate` settles these while it synthesises, so the app would not be the same template.
const UNSUPPORTED = ["Conditions", "Mappings", "Rules", "Transform"];

class Refusal extends Error {}

function migrate(templateFile, stackName) {
  const template = read(templateFile);
  const app = path.resolve(stackName);
  // `cdk migrate` would delete it.
  if (fs.existsSync(app)) throw new Refusal(`${app} exists. Move it away, or run this in another folder.`);

  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "tf2cfn-cdk-"));
  const modules = path.join(app, "node_modules");
  try {
    const prepared = path.join(scratch, "template.json");
    fs.writeFileSync(prepared, JSON.stringify(prepare(template)));
    cdk(process.cwd(), "migrate", "--stack-name", stackName, "--from-path", prepared, "--language", "typescript");
    fs.symlinkSync(MODULES, modules, "junction");

    const source = path.join(app, "lib", fs.readdirSync(path.join(app, "lib"))[0]);
    const synthesise = (code) => {
      fs.writeFileSync(source, code);
      cdk(app, "synth", "--quiet", "--output", scratch, "--no-version-reporting", "--no-path-metadata");
      return differences(template, JSON.parse(fs.readFileSync(path.join(scratch, `${stackName}.template.json`))));
    };
    const migrated = withUnknownTypes(fs.readFileSync(source, "utf8"), template);
    const code = withParameters(withPlainTextAllowed(migrated, template), template.Parameters ?? {});
    const remaining = synthesise(withOverrides(code, synthesise(code), template));
    if (remaining.length > 0) {
      const places = remaining.map((difference) => `\n  ${difference.path.join(".")}`).join("");
      throw new Refusal(`Do not deploy ${app} as it is. It differs from the template in:${places}`);
    }
  } finally {
    fs.rmSync(modules, { force: true });
    fs.rmSync(scratch, { recursive: true });
  }
  const count = Object.keys(template.Resources).length;
  console.log(`${app} has the template's ${count} resources, with their logical IDs and values. Run npm install in it.`);
}

function read(file) {
  let template;
  try {
    template = JSON.parse(fs.readFileSync(file, "utf8"));
  } catch (error) {
    throw new Refusal(error instanceof SyntaxError ? `${file} is not JSON. Convert with --format json.` : error.message);
  }
  if (!template?.Resources) throw new Refusal(`${file} is no template. Convert with --output template.`);
  const section = UNSUPPORTED.find((name) => name in template);
  if (section) throw new Refusal(`cdk migrate does not keep a template's ${section}. Use CfnInclude.`);
  return template;
}

function cdk(folder, ...args) {
  // The app is checked with the packages that are pinned here, so `cdk migrate` is to install none.
  const env = { ...process.env, npm_config_dry_run: "true", npm_config_offline: "true" };
  const command = [path.join(MODULES, "aws-cdk/bin/cdk"), "--no-notices", ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { cwd: folder, env, encoding: "utf8", maxBuffer: 2 ** 28 });
  if (status !== 0) throw new Refusal(`${stdout}${stderr}\ncdk ${args[0]} failed. CfnInclude may take the template as it is.`);
}

const [templateFile, stackName, ...rest] = process.argv.slice(2);
if (rest.length > 0 || !/^[A-Za-z][A-Za-z0-9-]*$/.test(stackName ?? "")) {
  console.error(USAGE);
  process.exit(2);
}
try {
  migrate(templateFile, stackName);
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
