// The resources by module, with search and filters.

import { describeAction } from "./changes.js";
import { badge, byId, dot, element, number, Rows } from "./dom.js";
import { colourOf, filters } from "./groups.js";
import { counts, typesOf } from "./model.js";

/** @typedef {import("./model.js").Resource} Resource */

/** @type {Record<string, number>} */
const STEPS = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 14,
  PageUp: -14,
  End: Infinity,
  Home: -Infinity,
};

export class Resources {
  #list = byId("resources");
  #view = new Rows(this.#list, 30, (index) => this.#drawRow(index));
  /** @type {{ resource: Resource, text: string }[]} */
  #all = [];
  /** @type {import("./groups.js").Group[]} */
  #filters = [];
  /** @type {Resource[]} */
  #matching = [];
  /**
   * The matching resources, with the name of each module before its own.
   * @type {(Resource | string)[]}
   */
  #rows = [];
  /** @type {Resource | undefined} */
  #chosen;
  #onChoose;

  /** @param {(resource: Resource, isStep: boolean) => void} onChoose */
  constructor(onChoose) {
    this.#onChoose = onChoose;
    byId("search").oninput = byId("filter").onchange = () => this.#refresh();
    byId("search").onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      this.#list.focus();
      this.#step(event, -Infinity, false);
    };
    this.#list.onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key in STEPS) this.#step(event, STEPS[event.key], Boolean(this.#chosen));
    };
    document.addEventListener("keydown", (event) => {
      const isTyping = /** @type {Element} */ (event.target).matches(
        "input:not([type=file]), textarea",
      );
      if (event.key !== "/" || isTyping || byId("result").hidden) return;
      event.preventDefault();
      byId("search").focus();
    });
  }

  /** @param {import("./model.js").Model} model */
  show(model) {
    const { filter } = this.narrowing;
    this.#all = model.resources.map((resource) => ({ resource, text: wordsOf(resource, model) }));
    this.#chosen = undefined;
    this.#filters = filters(model);
    const options = this.#filters.map(({ key, label }) => element("option", { value: key }, label));
    byId("filter").replaceChildren(element("option", { value: "" }, "All"), ...options);
    this.narrowing = { ...this.narrowing, filter };
  }

  /** @returns {{ search: string, filter: string }} */
  get narrowing() {
    return { search: byId("search").value, filter: byId("filter").value };
  }

  set narrowing({ search, filter }) {
    byId("search").value = search;
    byId("filter").value = this.#filters.some(({ key }) => key === filter) ? filter : "";
    this.#refresh();
  }

  /** @param {Resource | undefined} resource */
  choose(resource) {
    this.#chosen = resource;
    const index = resource ? this.#rows.indexOf(resource) : -1;
    if (index < 0) {
      this.#list.removeAttribute("aria-activedescendant");
      this.#view.draw();
    } else {
      this.#view.reveal(index);
      this.#list.setAttribute("aria-activedescendant", `resource-${index}`);
    }
  }

  /** @type {(event: KeyboardEvent, by: number, isStep: boolean) => void} */
  #step(event, by, isStep) {
    event.preventDefault();
    const from = this.#chosen ? this.#matching.indexOf(this.#chosen) : -1;
    const index = Math.min(this.#matching.length - 1, Math.max(0, from + by));
    if (index >= 0) this.#onChoose(this.#matching[index], isStep);
  }

  #refresh() {
    const { search, filter } = this.narrowing;
    const words = search.toLowerCase().split(/\s+/);
    const holds = this.#filters.find(({ key }) => key === filter)?.holds ?? (() => true);
    this.#matching = this.#all
      .filter(({ resource, text }) => holds(resource) && words.every((word) => text.includes(word)))
      .map(({ resource }) => resource);
    this.#rows = this.#matching.flatMap((resource, index, all) =>
      all[index - 1]?.module === resource.module
        ? [resource]
        : [resource.module || "root module", resource],
    );
    byId("shown").textContent = `${number(this.#matching.length)} of ${number(this.#all.length)}`;
    byId("no-match").hidden = this.#matching.length > 0 || this.#all.length === 0;
    for (const button of byId("legend").children) button.ariaPressed = button.value === filter;
    this.#view.reset(this.#rows.length);
    this.choose(this.#chosen);
  }

  /** @type {(index: number) => HTMLElement} */
  #drawRow(index) {
    const row = this.#rows[index];
    const name = (/** @type {string} */ text) => element("span", { class: "name" }, text);
    if (typeof row === "string") {
      return element("div", { class: "entry module", "aria-hidden": true }, name(row));
    }
    const attributes = {
      id: `resource-${index}`,
      class: "entry",
      role: "option",
      title: row.address,
      "aria-label": `${row.address}, ${row.outcome}`,
      "aria-selected": row === this.#chosen,
      click: () => this.#onChoose(row, false),
    };
    const lost = row.lost.filter(counts).length;
    // To add or remove only a part of it, such as a function's version, is to update it.
    const own =
      row.changes.find((it) => it.logical_id === row.logicalIds[0]) ??
      (row.outcome === "skipped" && row.changes[0]);
    const change = row.changes.length > 0 && describeAction(own ? own.action : "update");
    return element(
      "div",
      attributes,
      dot(colourOf(row)),
      name(row.name),
      change && badge(change.colour, change.words),
      lost > 0 && badge("lost", `${lost} lost`),
      row.outcome !== "mapped" && badge(colourOf(row), row.isSetAside ? "set aside" : row.outcome),
    );
  }
}

/**
 * All that the page says of a resource, which is what a search looks in.
 * @type {(resource: Resource, model: import("./model.js").Model) => string}
 */
function wordsOf(resource, model) {
  const { lost, assumed, warnings, parameters, changes } = resource;
  const findings = [...lost, ...assumed, ...warnings, ...parameters, ...changes];
  return [
    ...[resource.address, resource.reason, resource.detail, resource.deployed_in],
    ...resource.logicalIds,
    ...typesOf(resource, model),
    ...findings.flatMap((it) => [it.reason, it.code, it.name, it.attribute, it.detail]),
  ]
    .join(" ")
    .toLowerCase();
}
