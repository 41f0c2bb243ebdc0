// The chosen resource's Terraform source, with the arguments that are lost marked.

import { byId, element, fill, prose, Rows } from "./dom.js";
import { counts } from "./model.js";
import { SourceTree } from "./source-tree.js";
import { shortened, token } from "./template.js";

/** @typedef {import("./model.js").Resource} Resource */
/** @typedef {import("./source-tree.js").Found} Found */
/** @typedef {{ text: string, number?: number, kind?: "heading" | "lost" }} Line */

const TOKEN = /("(?:[^"\\]|\\.)*")|(#.*|\/\/.*)|(^\s*[\w-]+(?=\s*(?:=|\{|")))/g;
const NOTES = {
  absent: "Add the saved plan, or the checkout as Sources, to see the source here.",
  unreadable: "This browser cannot read the source from these files.",
  missing: "Its block is not in these files. The saved plan has the source of every module.",
  uncertain: "Several folders could be the root module's. Set `root` to say which.",
};

export class SourceView {
  #view = new Rows(byId("source"), 19, (index) => this.#drawLine(index));
  /** @type {Line[]} */
  #lines = [];
  /** @type {WeakMap<object, Promise<SourceTree | undefined>>} */
  #trees = new WeakMap();
  #turn = 0;

  /**
   * @param {Resource | undefined} resource
   * @param {import("./model.js").Model} model
   * @param {import("./client.js").Request} request
   */
  async show(resource, { resources }, { picks, query }) {
    const turn = (this.#turn += 1);
    byId("source-pane").hidden = !resource;
    this.#draw([], "");
    if (!resource) return;
    const opening = this.#trees.get(picks) ?? SourceTree.of(picks);
    this.#trees.set(picks, opening);
    const root = query.find(([name]) => name === "root")?.[1];
    let [blocks, note] = [/** @type {Found[]} */ ([]), NOTES.absent];
    try {
      const found = await (await opening)?.find(resource, resources, root);
      if (found) [blocks, note] = [found.blocks, found.isCertain ? "" : NOTES.uncertain];
      if (found?.blocks.length === 0) note = NOTES.missing;
    } catch {
      note = NOTES.unreadable;
    }
    if (turn === this.#turn) this.#draw(blocks, note, resource);
  }

  /** @type {(blocks: Found[], note: string, resource?: Resource) => void} */
  #draw(blocks, note, resource) {
    const lost = (resource?.lost ?? []).filter(counts).map((it) => it.attribute.split(/[.[]/)[0]);
    this.#lines = blocks.flatMap((block) => {
      /** @type {Line[]} */
      const heading = blocks.length > 1 ? [{ text: placeOf(block), kind: "heading" }] : [];
      return [...heading, ...linesOf(block, lost)];
    });
    byId("source-place").textContent = blocks.map(placeOf).join(", ");
    fill(byId("source-note"), ...prose(note));
    byId("source-note").hidden = !note;
    byId("source").hidden = Boolean(note) && blocks.length === 0;
    this.#view.reset(this.#lines.length);
  }

  /** @type {(index: number) => HTMLElement} */
  #drawLine(index) {
    const { text, number = "", kind = "" } = this.#lines[index];
    const title = kind === "lost" ? "This argument, or a part of it, is lost" : "";
    const pieces = kind === "heading" ? [text] : highlight(shortened(text));
    return element("div", { class: `code ${kind}`, "data-line": number, title }, ...pieces);
  }
}

/** @type {(block: Found) => string} */
const placeOf = ({ path, line }) => (line ? `${path}:${line}` : path);

/** @type {(block: Found, lost: string[]) => Line[]} */
function linesOf(block, lost) {
  const lines = block.text.split(/\r?\n/);
  const argumentIndent = lines
    .slice(1)
    .find((line) => line.trim())
    ?.match(/^\s*/)?.[0];
  return lines.map((text, index) => {
    const [, indent, name] = text.match(/^(\s*)(?:dynamic\s+)?"?([\w-]+)/) ?? [];
    const isLost = indent === argumentIndent && lost.includes(name);
    return { text, number: block.line && block.line + index, kind: isLost ? "lost" : undefined };
  });
}

/** @type {(line: string) => import("./dom.js").Child[]} */
function highlight(line) {
  // After each plain piece come the pattern's three groups.
  const kinds = [undefined, "string", "muted", "key"];
  return line.split(TOKEN).map((piece, index) => {
    const kind = kinds[index % kinds.length];
    return piece && kind ? token(kind, piece) : piece;
  });
}
