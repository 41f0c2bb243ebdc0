// Lists the files that were dropped or chosen, and packs a checkout as `tf2cfn convert --sources`
// reads one: without history, providers and state.

import { Problem } from "./client.js";
import { number } from "./dom.js";
import { isConfiguration } from "./kinds.js";
import { writeTarGz } from "./tar.js";

/**
 * @typedef {object} Listed
 * @property {string} path It starts with the name of the folder that was given, if it is in one.
 * @property {Blob} [blob] Absent if the browser cannot open it.
 */

const TOOLING = /(^|\/)(\.git|\.terraform\/(providers|plugins))(\/|$)/;
const STATE = /\.tfstate($|\.)/;
/** Both are within the service's default limits on an archive. */
const MOST_BYTES = 64 << 20;
const MOST_FILES = 50_000;

/** @type {(input: HTMLInputElement) => Listed[]} */
export function listChosen(input) {
  const files = [...(input.files ?? [])];
  // Choosing the same file again must count as a change.
  input.value = "";
  const listed = files.map((file) => ({ path: file.webkitRelativePath || file.name, blob: file }));
  return listed.filter(({ path }) => !TOOLING.test(path));
}

/**
 * It must be called in the event's own turn, after which the items are gone.
 * @type {(transfer: DataTransfer) => Promise<Listed[]>}
 */
export async function listDropped(transfer) {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const dropped = items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  /** @type {Listed[]} */
  const listed = [];
  for (const { entry, file } of dropped) {
    if (entry?.isDirectory) await walk(entry, listed);
    else if (file) listed.push({ path: file.name, blob: file });
  }
  return listed;
}

/** @type {(entry: any, listed: Listed[]) => Promise<void>} */
async function walk(entry, listed) {
  const path = entry.fullPath.slice(1);
  if (TOOLING.test(path)) return;
  if (listed.length > MOST_FILES) throw tooMany();
  if (entry.isFile) {
    const blob = await new Promise((resolve) => entry.file(resolve, () => resolve(undefined)));
    listed.push({ path, blob });
    return;
  }
  const reader = entry.createReader();
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    await Promise.all(batch.map((/** @type {any} */ child) => walk(child, listed)));
  }
}

/**
 * The configuration goes first, and then other files from the smallest up, so that a large build
 * product never crowds out a template.
 * @param {Listed[]} files
 * @returns {Promise<{ blob: Blob, leftOut: string[] }>} `leftOut` are too large or unreadable.
 */
export async function pack(files) {
  if (files.length > MOST_FILES) throw tooMany();
  const cost = (/** @type {Listed} */ { path, blob }) =>
    isConfiguration(path) || path.endsWith("modules.json") ? 0 : (blob?.size ?? 0);
  /** @type {string[]} */
  const leftOut = [];
  let room = MOST_BYTES;
  /** @type {(file: Listed) => Promise<import("./tar.js").TarEntry>} */
  const entryOf = async ({ path, blob }) => {
    if (STATE.test(path)) return { path };
    let buffer;
    if (blob && blob.size <= room) {
      room -= blob.size;
      buffer = await blob.arrayBuffer().catch(() => undefined);
    }
    if (buffer) return { path, bytes: new Uint8Array(buffer) };
    leftOut.push(path);
    return { path };
  };
  const entries = await Promise.all(files.toSorted((a, b) => cost(a) - cost(b)).map(entryOf));
  return { blob: await writeTarGz(entries), leftOut };
}

/** @returns {Problem} */
function tooMany() {
  const detail =
    `The folder has more than ${number(MOST_FILES)} files. Choose the root module's folder, or ` +
    "an archive from `git archive -o ../sources.tar HEAD`.";
  return new Problem({ code: "archive_too_large", detail });
}
