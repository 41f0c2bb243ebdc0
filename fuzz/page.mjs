// Gives the web page's readers of files damaged copies of real ones. It has no coverage to guide it.
// A reader may refuse an archive, but none may hang, and telling a file's kind may not fail.
// Usage: node fuzz/page.mjs [SECONDS]

import { randomInt } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { Worker, isMainThread, parentPort } from "node:worker_threads";

import { blocksOf } from "../src/http/assets/hcl.js";
import { decode, kindOf, withoutGzip } from "../src/http/assets/kinds.js";
import { readTar, writeTarGz } from "../src/http/assets/tar.js";
import { readZip } from "../src/http/assets/zip.js";

const PATIENCE_MS = 5000;
const WORDS = ['"', "{", "}", "${", "<<E\n", "/*", "\\", "source = ", "\0", "\xff\xff\xff\xff"];

/** @type {(path: string) => URL} */
const beside = (path) => new URL(path, import.meta.url);

/** @type {(bytes: Uint8Array) => Promise<void>} */
async function read(bytes) {
  const blob = new Blob([bytes]);
  await kindOf("file", blob);
  for (const name of ["main.tf", "main.tf.json"]) blocksOf(name, decode(bytes));
  for (const archive of [await readTar(blob), await readZip(blob).catch(() => new Map())]) {
    for (const open of archive.values()) await open().catch(() => undefined);
  }
}

/** @type {(seed: Buffer) => Buffer} */
function damaged(seed) {
  let bytes = Buffer.from(seed);
  for (let edits = randomInt(1, 9); edits > 0; edits -= 1) {
    // A zip's directory is at its end.
    const from = randomInt(2) ? 0 : Math.max(0, bytes.length - 1024);
    const at = randomInt(from, bytes.length + 1);
    const word = Buffer.from(WORDS[randomInt(WORDS.length)], "latin1");
    const piece = randomInt(2) ? word : Buffer.of(randomInt(256));
    const replaced = randomInt(4) ? piece.length : randomInt(64);
    bytes = Buffer.concat([bytes.subarray(0, at), piece, bytes.subarray(at + replaced)]);
  }
  return bytes;
}

/** @type {(seconds: number) => Promise<void>} */
async function fuzz(seconds) {
  const hcl = readFileSync(beside("../benches/fleet/config/worker/main.tf"));
  const tar = await withoutGzip(await writeTarGz([{ path: "a/".repeat(60) + "b.tf", bytes: hcl }]));
  const seeds = [
    hcl,
    Buffer.from(await tar.arrayBuffer()),
    Buffer.from('{"resource": [{"a": {"b": [{}]}}], "module": {"m": {"source": "./m"}}}'),
    readFileSync(beside("../examples/orders-api/plan.tfplan")),
    readFileSync(beside("src/plan.json")),
  ];
  const worker = new Worker(new URL(import.meta.url));
  let count = 0;
  for (const end = Date.now() + 1000 * seconds; Date.now() < end; count += 1) {
    const bytes = damaged(seeds[count % seeds.length]);
    const fault = await new Promise((settle) => {
      const timer = setTimeout(settle, PATIENCE_MS, "It hangs.");
      worker.once("message", (message) => (clearTimeout(timer), settle(message)));
      worker.postMessage(bytes);
    });
    if (fault) {
      mkdirSync(beside("artifacts"), { recursive: true });
      writeFileSync(beside("artifacts/page"), bytes);
      console.error(`${fault} The input is in fuzz/artifacts/page.`);
      process.exit(1);
    }
  }
  console.log(`${count} inputs, and no failure`);
  await worker.terminate();
}

if (isMainThread) {
  await fuzz(Number(process.argv[2] ?? 60));
} else {
  parentPort?.on("message", async (bytes) => {
    parentPort?.postMessage(await read(bytes).catch((error) => error.stack));
  });
}
