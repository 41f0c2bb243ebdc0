// Tells what a file is by its content, however it was saved: gzipped, with a BOM, or as UTF-16.
// It only chooses the part to send the file as. The service says what is wrong with it.

import { isTar } from "./tar.js";
import { inflate, readZip } from "./zip.js";

/** @typedef {"plan" | "tfplan" | "sources" | "overrides" | "previous"} Part */
/** @typedef {Part | "configuration" | "unknown"} Kind */

const HEAD_SIZE = 256 << 10;
const PLAN_KEYS = ["format_version", "resource_changes", "planned_values", "applyable"];
const PREVIOUS_KEYS = [
  ...["template", "nested_templates", "report", "TemplateBody", "StagesAvailable"],
  ...["AWSTemplateFormatVersion", "Resources"],
];
const CONFIGURATION_KEYS = ["resource", "module", "provider", "terraform", "variable", "locals"];
const OVERRIDE_KEY = /^(\$template$|(module|data|output)\.|[a-z0-9]+_\w+\.)/;
const BUNDLE_PATH = /^([^/]+\/)?(stacks\/[^/]+\/)?template\.(json|yaml)$/;
const YAML_TEMPLATE = /(^|\\n|^")["']?(AWSTemplateFormatVersion|Resources|TemplateBody)["']?:/m;
const HCL_BLOCK = /^(resource|data|module|provider|variable|output|terraform|locals)\b[\w" -]*\{/m;

/** @type {(path: string) => boolean} */
export const isConfiguration = (path) => /\.(tf|tofu)(\.json)?$/.test(path);

/**
 * @param {string} name
 * @param {Blob} blob It is not gzipped.
 * @returns {Promise<Kind>}
 */
export async function kindOf(name, blob) {
  const head = await headOf(blob, HEAD_SIZE);
  if (head[0] === 0x50 && head[1] === 0x4b && head[2] < 8) return kindOfZip(blob);
  if (isTar(head)) return "sources";
  if (isConfiguration(name)) return "configuration";
  const text = decode(head).trimStart();
  const keys = text.startsWith("{") ? topKeys(text) : [];
  const has = (/** @type {string[]} */ known) => keys.some((key) => known.includes(key));
  if (has(PLAN_KEYS)) return "plan";
  if (has(PREVIOUS_KEYS)) return "previous";
  if (keys.some((key) => OVERRIDE_KEY.test(key))) return "overrides";
  if (has(CONFIGURATION_KEYS)) return "configuration";
  if (/^\{\s*\}\s*$/.test(text) && /overrides/i.test(name)) return "overrides";
  // A plan may be among the lines of a log.
  if (/\{\s*"format_version"\s*:/.test(text)) return "plan";
  if (HCL_BLOCK.test(text)) return "configuration";
  return keys.length === 0 && YAML_TEMPLATE.test(text) ? "previous" : "unknown";
}

/**
 * Whether it would be a tar, whose gzip the service takes off by itself.
 * @type {(blob: Blob) => Promise<boolean>}
 */
export async function isGzippedTar(blob) {
  if (!(await isGzipped(blob))) return false;
  const reader = blob.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  /** @type {number[]} */
  const head = [];
  while (head.length < 512) {
    const { value } = await reader.read();
    if (!value) return false;
    head.push(...value.subarray(0, 512));
  }
  reader.cancel().catch(() => undefined);
  return isTar(Uint8Array.from(head));
}

/** @type {(blob: Blob) => Promise<Blob>} */
export async function withoutGzip(blob) {
  return (await isGzipped(blob)) ? inflate(blob, "gzip") : blob;
}

/**
 * Text in UTF-8, or in UTF-16 with a BOM, as PowerShell saves it.
 * @type {(bytes: Uint8Array) => string}
 */
export function decode(bytes) {
  let encoding = "utf-8";
  if (bytes[0] === 0xff && bytes[1] === 0xfe) encoding = "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) encoding = "utf-16be";
  return new TextDecoder(encoding).decode(bytes);
}

/** @type {(blob: Blob, size: number) => Promise<Uint8Array>} */
export const headOf = async (blob, size) => new Uint8Array(await blob.slice(0, size).arrayBuffer());

/** @type {(blob: Blob) => Promise<boolean>} */
async function isGzipped(blob) {
  const [first, second] = await headOf(blob, 2);
  return first === 0x1f && second === 0x8b;
}

/** @type {(zip: Blob) => Promise<Kind>} */
async function kindOfZip(zip) {
  const archive = await readZip(zip).catch(() => undefined);
  if (!archive) return "unknown";
  const paths = [...archive.keys()];
  if (paths.some((path) => path.startsWith("tfconfig/"))) return "tfplan";
  const hasConfiguration = paths.some((it) => isConfiguration(it) && !/(import|assets)\//.test(it));
  return !hasConfiguration && paths.some((it) => BUNDLE_PATH.test(it)) ? "previous" : "sources";
}

/**
 * The keys of the outermost object, in JSON that may be cut short or malformed.
 * @type {(text: string) => string[]}
 */
function topKeys(text) {
  const keys = [];
  let depth = 0;
  for (const [token, key, colon] of text.matchAll(/"([^"\\]*(?:\\.[^"\\]*)*)"?(\s*:)?|[{}[\]]/g)) {
    if (colon && depth === 1) keys.push(key);
    if (token === "{" || token === "[") depth += 1;
    if (token === "}" || token === "]") depth -= 1;
  }
  return keys;
}
