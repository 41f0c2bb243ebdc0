// Writes a folder as a tar.gz for `sources`, and reads the files of a tar.

/**
 * @typedef {object} TarEntry
 * @property {string} path
 * @property {Uint8Array<ArrayBuffer>} [bytes] Absent for a file that is there but is not sent.
 */

const BLOCK = 512;
const NAME_SIZE = 100;
/** Where a header's fields start. */
const FIELD = { mode: 100, size: 124, sum: 148, type: 156, link: 157, magic: 257, prefix: 345 };
const TYPE = { file: "0", link: "2", longName: "L", extension: "x" };
/** The service assumes nothing of a link that leaves the archive, not even that it is absent. */
const OUTSIDE = "/left-out";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** @type {(entries: TarEntry[]) => Promise<Blob>} */
export function writeTarGz(entries) {
  const pieces = entries.flatMap(({ path, bytes }) => {
    const name = encoder.encode(`${path}\0`);
    const longName = name.length > NAME_SIZE ? record("long-name", TYPE.longName, name) : [];
    return [...longName, ...record(path, bytes ? TYPE.file : TYPE.link, bytes)];
  });
  const tar = new Blob([...pieces, new Uint8Array(2 * BLOCK)]);
  return new Response(tar.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

/**
 * A header in GNU's format, the contents, and their padding.
 * @param {string} path
 * @param {string} type
 * @returns {Uint8Array<ArrayBuffer>[]}
 */
function record(path, type, bytes = new Uint8Array()) {
  const header = new Uint8Array(BLOCK);
  /** @type {(at: number, text: string) => void} */
  const put = (at, text) => header.set(encoder.encode(text), at);
  encoder.encodeInto(path, header.subarray(0, NAME_SIZE));
  put(FIELD.mode, "0000644");
  put(FIELD.size, bytes.length.toString(8).padStart(11, "0"));
  put(FIELD.type, type);
  put(FIELD.link, type === TYPE.link ? OUTSIDE : "");
  put(FIELD.magic, "ustar  ");
  put(FIELD.sum, " ".repeat(8));
  const sum = header.reduce((total, byte) => total + byte);
  put(FIELD.sum, `${sum.toString(8).padStart(6, "0")}\0`);
  return [header, bytes, new Uint8Array(padded(bytes.length) - bytes.length)];
}

/** @type {(head: Uint8Array) => boolean} */
export const isTar = (head) => field(head, FIELD.magic, 5) === "ustar";

/**
 * The regular files, up to where the tar ends or is damaged.
 * @type {(tar: Blob) => Promise<import("./zip.js").Archive>}
 */
export async function readTar(tar) {
  const bytes = new Uint8Array(await tar.arrayBuffer());
  const archive = new Map();
  let nextPath;
  for (let at = 0; at + BLOCK <= bytes.length;) {
    const header = bytes.subarray(at, at + BLOCK);
    const size = Number.parseInt(field(header, FIELD.size, 12), 8);
    if (!(size >= 0)) break;
    const [start, end] = [at + BLOCK, at + BLOCK + size];
    const type = field(header, FIELD.type, 1) || TYPE.file;
    if (type === TYPE.longName) {
      nextPath = field(bytes, start, size);
    } else if (type === TYPE.extension) {
      nextPath = field(bytes, start, size).match(/^\d+ path=(.*)$/m)?.[1];
    } else {
      const path = nextPath ?? pathIn(header);
      if (type === TYPE.file) archive.set(path, async () => tar.slice(start, end));
      nextPath = undefined;
    }
    at = start + padded(size);
  }
  return archive;
}

/** @type {(header: Uint8Array) => string} */
function pathIn(header) {
  const name = field(header, 0, NAME_SIZE);
  // GNU's format keeps other things where POSIX has the prefix.
  const prefix = field(header, FIELD.magic, 6) === "ustar" ? field(header, FIELD.prefix, 155) : "";
  return prefix ? `${prefix}/${name}` : name;
}

/** @type {(bytes: Uint8Array, at: number, size: number) => string} */
const field = (bytes, at, size) => decoder.decode(bytes.subarray(at, at + size)).split("\0")[0];

/** @type {(size: number) => number} */
const padded = (size) => Math.ceil(size / BLOCK) * BLOCK;
