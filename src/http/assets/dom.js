// Builds elements. Strings only ever become text nodes, so nothing from a plan is read as HTML.

/** @typedef {Node | string | false | undefined} Child One that is false or absent is left out. */

/** A list that is cut short grows by at most this many items at a time. */
const MOST_ADDED = 1000;

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} attributes A function listens for the event of that name.
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  fill(node, ...children);
  return node;
}

/** @type {(node: Element, ...children: Child[]) => void} */
export const fill = (node, ...children) =>
  node.replaceChildren(...children.flatMap((child) => child || []));

/** @type {(text: string, click: () => void, kind?: string) => HTMLButtonElement} */
export const button = (text, click, kind = "") =>
  element("button", { type: "button", class: kind, click }, text);

/** @type {(text: string) => HTMLElement} */
export const code = (text) => element("code", {}, text);

/** @type {(colour: string) => HTMLElement} */
export const dot = (colour) => element("span", { class: `dot ${colour}` });

/** @type {(colour: string, text?: string) => HTMLElement} */
export const badge = (colour, text = colour) => element("span", { class: `badge ${colour}` }, text);

/** @type {(count: number) => string} */
export const number = (count) => count.toLocaleString("en");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * A message, with what it puts in backticks as code.
 * @param {string} text
 * @returns {Child[]}
 */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 === 1 ? code(piece) : piece));
}

/**
 * A list of the first `most` items, and a button that adds the rest.
 * @template Item
 * @param {Item[]} items
 * @param {number} most
 * @param {(item: Item) => Child[]} draw
 * @returns {HTMLElement}
 */
export function boundedList(items, most, draw) {
  const list = element("ul");
  /** @type {(start: number, end: number) => void} */
  const add = (start, end) => {
    list.append(...items.slice(start, end).map((item) => element("li", {}, ...draw(item))));
    if (end >= items.length) return;
    const addMore = () => {
      list.lastElementChild?.remove();
      add(end, end + MOST_ADDED);
      const firstAdded = /** @type {HTMLElement} */ (list.children[end]);
      firstAdded.tabIndex = -1;
      firstAdded.focus();
    };
    list.append(
      element("li", {}, button(`and ${number(items.length - end)} more`, addMore, "link")),
    );
  };
  add(0, most);
  return list;
}

/** @type {(name: string, blob: Blob) => void} */
export function save(name, blob) {
  // With another type, a browser may add that type's extension to the name.
  const url = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  element("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/**
 * @param {string} text
 * @returns {Promise<boolean>} Whether the browser allowed it.
 */
export async function copy(text) {
  if (isSecureContext) {
    return navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
  }
  // A page served over plain HTTP, as inside a cluster, has no clipboard API.
  const supply = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return isCopied;
}

/** Rows of one height, of which only those in sight exist. */
export class Rows {
  #scroller;
  #height;
  #drawRow;
  #count = 0;
  #content = element("div", { role: "presentation" });

  /**
   * @param {HTMLElement} scroller
   * @param {number} height Of a row, in pixels.
   * @param {(index: number) => HTMLElement} drawRow
   */
  constructor(scroller, height, drawRow) {
    this.#scroller = scroller;
    this.#height = height;
    this.#drawRow = drawRow;
    scroller.append(this.#content);
    scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(scroller);
  }

  /** @param {number} count */
  reset(count) {
    this.#count = count;
    this.#content.replaceChildren();
    this.#content.style.paddingTop = "0";
    this.#content.style.height = `${count * this.#height}px`;
    this.#scroller.scrollTop = 0;
    this.draw();
  }

  /** @param {number} index */
  scrollTo(index) {
    this.#scroller.scrollTop = index * this.#height;
    this.draw();
  }

  /**
   * Scrolls no further than it takes to show this row, and the one above it.
   * @param {number} index
   */
  reveal(index) {
    const { scrollTop, clientHeight } = this.#scroller;
    const lowest = (index + 1) * this.#height - clientHeight;
    this.#scroller.scrollTop = Math.max(lowest, Math.min(scrollTop, (index - 1) * this.#height));
    this.draw();
  }

  draw() {
    const spare = 10;
    const { scrollTop, clientHeight } = this.#scroller;
    const first = Math.max(0, Math.floor(scrollTop / this.#height) - spare);
    const end = Math.min(this.#count, Math.ceil((scrollTop + clientHeight) / this.#height) + spare);
    this.#content.style.paddingTop = `${first * this.#height}px`;
    const rows = Array.from({ length: end - first }, (_, row) => this.#drawRow(first + row));
    this.#content.replaceChildren(...rows);
  }
}
