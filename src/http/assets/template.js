// The text of the service's templates, highlighted, with the chosen resource marked.

import { byId, element, Rows } from "./dom.js";

/** @typedef {{ start: number, end: number }} Range */

/** A longer line is cut on the page, and not in the copy or the download. */
const MOST_COLUMNS = 2000;
const LINE = /^(\s*(?:- )*)(?:("(?:[^"\\]|\\.)*"|[^\s"'{[]\S*)(:)(?=\s|$))?(\s*)(.*?)(,?)$/s;

export class TemplateView {
  #view = new Rows(byId("template"), 19, (index) => this.#drawLine(index));
  /**
   * The lines of each template, by its path in the bundle.
   * @type {Map<string, string[]>}
   */
  #files = new Map();
  #path = "";
  /** @type {string[]} */
  #marked = [];
  /** @type {Range[]} */
  #ranges = [];

  constructor() {
    byId("file").onchange = () => {
      // A change of format must not lead back to the marked resource's file.
      this.#marked = [];
      this.#open(byId("file").value);
    };
  }

  /** @param {Map<string, string>} texts */
  show(texts) {
    const paths = [...texts.keys()].sort((one, other) => rank(one) - rank(other));
    this.#files = new Map(
      paths.map((path) => [path, (texts.get(path) ?? "").trimEnd().split("\n")]),
    );
    byId("file").replaceChildren(...paths.map((path) => element("option", {}, path)));
    byId("file").hidden = paths.length < 2;
    byId("template-note").hidden = true;
    this.#open(this.#pathOfMarked() ?? this.pathAmong(paths));
  }

  /** @param {string} message Why there is no text. */
  clear(message) {
    this.#files = new Map();
    byId("template-note").textContent = message;
    byId("template-note").hidden = false;
    this.#view.reset(0);
  }

  /**
   * The template that is open, in whatever format the paths are of.
   * @type {(paths: string[]) => string}
   */
  pathAmong(paths) {
    const stem = (/** @type {string} */ path) => path.replace(/\.\w+$/, "");
    const same = paths.find((path) => stem(path) === stem(this.#path));
    return same ?? paths.toSorted((one, other) => rank(one) - rank(other))[0];
  }

  /** @param {string[]} logicalIds */
  mark(logicalIds) {
    this.#marked = logicalIds;
    const path = this.#pathOfMarked() ?? this.#path;
    if (path === this.#path) this.#showMarks();
    else this.#open(path);
  }

  /** @returns {string | undefined} */
  #pathOfMarked() {
    const [main] = this.#marked;
    const holds = (/** @type {string} */ path) => rangeOf(main, this.#files.get(path) ?? []);
    return main ? [this.#path, ...this.#files.keys()].find(holds) : undefined;
  }

  /** @returns {string[]} */
  get #lines() {
    return this.#files.get(this.#path) ?? [];
  }

  /** @param {string} path */
  #open(path) {
    this.#path = byId("file").value = path;
    this.#view.reset(this.#lines.length);
    this.#showMarks();
  }

  #showMarks() {
    this.#ranges = this.#marked.flatMap((id) => rangeOf(id, this.#lines) ?? []);
    if (this.#ranges.length > 0) this.#view.scrollTo(this.#ranges[0].start - 1);
    else this.#view.draw();
  }

  /** @type {(index: number) => HTMLElement} */
  #drawLine(index) {
    const isMarked = this.#ranges.some(({ start, end }) => start <= index && index < end);
    const attributes = { class: isMarked ? "code marked" : "code", "data-line": index + 1 };
    return element("div", attributes, ...highlight(shortened(this.#lines[index])));
  }
}

/** @type {(line: string) => string} */
export const shortened = (line) =>
  line.length > MOST_COLUMNS ? `${line.slice(0, MOST_COLUMNS)}…` : line;

/** @type {(kind: string, text: string) => HTMLElement} */
export const token = (kind, text) => element("span", { class: kind }, text);

/**
 * Root templates come first, and the steps of an import last.
 * @type {(path: string) => number}
 */
const rank = (path) =>
  Number(/(^|\/)nested\//.test(path)) + 2 * Number(/(^|\/)import\//.test(path));

/**
 * The lines of a resource, by their indentation, in JSON or YAML.
 * @type {(id: string, lines: string[]) => Range | undefined}
 */
function rangeOf(id, lines) {
  const section = lines.findIndex((line) => line === "Resources:" || line === '  "Resources": {');
  const heads = [`  ${id}:`, `  "${id}":`, `    "${id}": {`];
  const start = lines.findIndex((line, index) => index > section && heads.includes(line));
  if (start < 0) return undefined;
  const indent = " ".repeat(lines[start].search(/\S/));
  const isInside = (/** @type {string} */ line) =>
    line === "" || line.startsWith(`${indent} `) || line.startsWith(`${indent}}`);
  let end = start + 1;
  while (end < lines.length && isInside(lines[end])) end += 1;
  return { start, end };
}

/**
 * Each format puts a comment, or at most one key and its value, on a line.
 * @type {(line: string) => import("./dom.js").Child[]}
 */
function highlight(line) {
  if (/^\s*#/.test(line)) return [token("muted", line)];
  const [, indent, key, colon, space, value = "", comma] = line.match(LINE) ?? [];
  const keyKind = /^"?(Ref"?$|Fn::)/.test(key) ? "intrinsic" : "key";
  let valueKind = "string";
  if (/^(true|false|null|-?[\d.]+)$/.test(value)) valueKind = "literal";
  if (value.startsWith("!")) valueKind = "intrinsic";
  const shown = /^[[\]{}|>+-]*$/.test(value) ? value : token(valueKind, value);
  return [indent, key && token(keyKind, key), colon, space, shown, comma];
}
