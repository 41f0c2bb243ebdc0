// Plans and folders for the tests.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const inSample = (name) => inProject(`examples/orders-api/${name}`);
export const SAVED = inSample("plan.tfplan");
export const JSON_PLAN = inSample("plan.json");
export const HTML = "<img src=x onerror=alert(1)></div><script>alert(2)</script>";

const scratch = mkdtempSync(join(tmpdir(), "tf2cfn-browser-"));
after(() => rmSync(scratch, { recursive: true }));

/** A file to choose. */
export const file = (name, contents) => ({
  name,
  mimeType: "application/octet-stream",
  buffer: Buffer.from(contents),
});
export const copyOf = (path, name) => file(name, readFileSync(path));

/** A new folder on disk, from each file's path and contents. */
export function folderOf(name, files) {
  const folder = join(mkdtempSync(join(scratch, "it-")), name);
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  return folder;
}

/** One entry of `resource_changes`, and one of the configuration. `references` are the values that are unknown. */
export function resource(type, name, index, values = {}, references = {}) {
  const common = { address: `${type}.${name}`, mode: "managed", type, name };
  const each = (entries, make) =>
    Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, make(value)]));
  return {
    change: {
      ...common,
      address: common.address + (index ? `["${index}"]` : ""),
      index,
      provider_name: "registry.terraform.io/hashicorp/aws",
      change: {
        actions: ["create"],
        after: values,
        after_unknown: { id: true, ...each(references, () => true) },
      },
    },
    block: {
      ...common,
      provider_config_key: "aws",
      expressions: {
        ...each(values, (value) => ({ constant_value: value })),
        ...each(references, (target) => ({
          references: target.startsWith("local.") ? [target] : [`${target}.id`, target],
        })),
      },
    },
  };
}

export function planOf(resources) {
  const configuration = { root_module: { resources: resources.map(({ block }) => block) } };
  return Buffer.from(
    JSON.stringify({
      format_version: "1.2",
      resource_changes: resources.map(({ change }) => change),
      configuration,
    }),
  );
}
