// Reads a zip: a saved plan, a bundle or a checkout. Only what is asked for is decompressed.

/** @typedef {Map<string, () => Promise<Blob>>} Archive How to read each file, by its path. */

const END_MARK = 0x06054b50;
const END_64_MARK = 0x06064b50;
const END_SIZE = 22;
const END_64_SIZE = 56;
const LOCATOR_64_SIZE = 20;
const LONGEST_COMMENT = 0xffff;
const ENTRY_SIZE = 46;
const LOCAL_HEADER_SIZE = 30;
/** Stands for a number that is in a zip64 field instead. */
const WIDE = 0xffffffff;
const STORED = 0;

/**
 * @param {Blob} zip
 * @returns {Promise<Archive>} It throws if the zip is damaged.
 */
export async function readZip(zip) {
  const directory = await directoryOf(zip);
  const decoder = new TextDecoder();
  /** @type {Archive} */
  const archive = new Map();
  for (let at = 0; at < directory.byteLength;) {
    const short = (/** @type {number} */ offset) => directory.getUint16(at + offset, true);
    const long = (/** @type {number} */ offset) => directory.getUint32(at + offset, true);
    const [method, nameSize, extraSize, commentSize] = [10, 28, 30, 32].map(short);
    const name = decoder.decode(new Uint8Array(directory.buffer, at + ENTRY_SIZE, nameSize));
    const extra = new DataView(directory.buffer, at + ENTRY_SIZE + nameSize, extraSize);
    const [, size, start] = widened([24, 20, 42].map(long), extra);
    const path = name.replaceAll("\\", "/");
    if (!path.endsWith("/")) archive.set(path, () => contents(zip, start, size, method));
    at += ENTRY_SIZE + nameSize + extraSize + commentSize;
  }
  return archive;
}

/** @type {(zip: Blob) => Promise<DataView>} */
async function directoryOf(zip) {
  const tail = await view(zip.slice(-(END_64_SIZE + LOCATOR_64_SIZE + END_SIZE + LONGEST_COMMENT)));
  let end = tail.byteLength - END_SIZE;
  // With no such record, this runs off the start and throws.
  while (tail.getUint32(end, true) !== END_MARK) end -= 1;
  let [size, start] = [12, 16].map((offset) => tail.getUint32(end + offset, true));
  const end64 = end - LOCATOR_64_SIZE - END_64_SIZE;
  if (end64 >= 0 && tail.getUint32(end64, true) === END_64_MARK) {
    [size, start] = [40, 48].map((offset) => Number(tail.getBigUint64(end64 + offset, true)));
  }
  return view(zip.slice(start, start + size));
}

/**
 * An entry's sizes and start, with each that is `WIDE` taken from its zip64 field.
 * @type {(numbers: number[], extra: DataView) => number[]}
 */
function widened(numbers, extra) {
  if (!numbers.includes(WIDE)) return numbers;
  let at = 0;
  while (extra.getUint16(at, true) !== 1) at += 4 + extra.getUint16(at + 2, true);
  at += 4;
  return numbers.map((narrow) => {
    if (narrow !== WIDE) return narrow;
    at += 8;
    return Number(extra.getBigUint64(at - 8, true));
  });
}

/** @type {(zip: Blob, start: number, size: number, method: number) => Promise<Blob>} */
async function contents(zip, start, size, method) {
  const header = await view(zip.slice(start, start + LOCAL_HEADER_SIZE));
  const from = start + LOCAL_HEADER_SIZE + header.getUint16(26, true) + header.getUint16(28, true);
  const bytes = zip.slice(from, from + size);
  return method === STORED ? bytes : inflate(bytes, "deflate-raw");
}

/** A few kilobytes can expand to more than a tab can hold. */
const MOST_INFLATED = 512 << 20;

/**
 * @param {Blob} blob
 * @param {CompressionFormat} format
 * @returns {Promise<Blob>} It throws if the data is damaged, or too large.
 */
export function inflate(blob, format) {
  let size = 0;
  const meter = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_INFLATED) output.error(new RangeError("It expands too far."));
      else output.enqueue(chunk);
    },
  });
  const stream = blob.stream().pipeThrough(new DecompressionStream(format)).pipeThrough(meter);
  return new Response(stream).blob();
}

/** @type {(blob: Blob) => Promise<DataView>} */
const view = async (blob) => new DataView(await blob.arrayBuffer());
