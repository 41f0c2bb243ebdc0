// A control for each option in the OpenAPI document, so that the page has all that the API has.

import { load } from "./client.js";
import { byId, code, element, fill, prose } from "./dom.js";

/**
 * @typedef {object} Option
 * @property {any} schema
 * @property {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 */

/** The downloads and the template's pane choose these. */
const OF_OUTPUT = ["output", "format", "style"];
const LONGEST_SHOWN = 60;

export class Options {
  /** @type {Map<string, Option>} */
  #options = new Map();
  #onChange;

  /**
   * @param {() => void} onChange A value is finished.
   * @param {() => void} onEdit A value is being typed.
   */
  constructor(onChange, onEdit) {
    this.#onChange = onChange;
    byId("options").onchange = () => this.#changed();
    byId("options").oninput = () => {
      this.#summarise();
      onEdit();
    };
    byId("reset").onclick = () => {
      for (const option of this.#options.values()) write(option, defaultOf(option));
      this.#changed();
    };
  }

  /** Does nothing once it has worked. */
  async load() {
    if (this.#options.size > 0) return;
    const { paths } = JSON.parse(await (await load("openapi.json")).text());
    if (this.#options.size > 0) return;
    for (const { name, description, schema } of paths["/v1/convert"].post.parameters) {
      if (OF_OUTPUT.includes(name)) continue;
      const option = { schema, control: controlFor(name, schema) };
      write(option, defaultOf(option));
      this.#options.set(name, option);
      const label = element("label", { class: "field" }, name, option.control);
      const help = element("small", { id: `help-${name}` }, ...prose(description));
      byId("options").append(element("div", {}, label, help));
    }
  }

  /** @returns {string[][]} The name and the value of each option that is not at its default. */
  query() {
    return [...this.#options].flatMap(([name, option]) => {
      const values = read(option)
        .split("\n")
        .map((line) => line.trim());
      return values.filter((it) => it && it !== defaultOf(option)).map((it) => [name, it]);
    });
  }

  /**
   * Whether the option takes this one value, and does not have it yet.
   * @type {(name: string, value: string) => boolean}
   */
  canChange(name, value) {
    const option = this.#options.get(name);
    if (!option || read(option) === value) return false;
    const { type, enum: words, pattern } = option.schema;
    if (type === "boolean") return value === "true" || value === "false";
    if (words) return words.includes(value);
    return Boolean(pattern) && new RegExp(pattern).test(value);
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    const option = this.#options.get(name);
    if (!option) return;
    write(option, value);
    this.#changed();
  }

  #changed() {
    this.#summarise();
    this.#onChange();
  }

  #summarise() {
    const settings = [...Map.groupBy(this.query(), ([name]) => name)].map(([name, pairs]) => {
      const text = `${name}=${pairs.map(([, value]) => value).join(",")}`;
      return code(text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text);
    });
    fill(byId("options-set"), ...settings);
  }
}

/** @type {(name: string, schema: any) => Option["control"]} */
function controlFor(name, schema) {
  const attributes = { name, "aria-describedby": `help-${name}`, spellcheck: false };
  if (schema.enum) {
    const words = /** @type {string[]} */ (schema.enum);
    return element("select", attributes, ...words.map((word) => element("option", {}, word)));
  }
  if (schema.type === "array") {
    return element("textarea", { ...attributes, rows: 1, placeholder: "One on each line" });
  }
  return element("input", { ...attributes, type: schema.type === "boolean" ? "checkbox" : "text" });
}

/** @type {(option: Option) => string} */
const defaultOf = ({ schema }) => String(schema.default ?? "");

/** @type {(control: Option["control"]) => control is HTMLInputElement & { type: "checkbox" }} */
const isCheckbox = (control) => control.type === "checkbox";

/** @type {(option: Option) => string} */
const read = ({ control }) => (isCheckbox(control) ? String(control.checked) : control.value);

/** @type {(option: Option, value: string) => void} */
function write({ control }, value) {
  if (isCheckbox(control)) control.checked = value === "true";
  else control.value = value;
}
