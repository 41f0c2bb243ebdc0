// The stacks in the order of deployment, their nested stacks, and the values that pass between.

import { boundedList, button, byId, code, counted, element, fill } from "./dom.js";
import { stackKey } from "./groups.js";
import { linkTo } from "./links.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./links.js").Actions} Actions */
/** @typedef {import("./model.js").Model} Model */
/** @typedef {import("./wiring.js").Template} Template */

const MOST_VALUES = 20;
const MOST_LINKS = 3;

/** @type {(model: Model, actions: Actions) => void} */
export function showStacks(model, actions) {
  const { stacks, templates } = model;
  byId("stacks").hidden = templates.length < 2;
  if (templates.length < 2) return;
  const nested = templates.length - stacks.length;
  const order = stacks.length > 1 ? ", in the order of deployment" : "";
  const inside = nested > 0 ? `, with ${counted(nested, "nested stack")}` : "";
  byId("stacks-title").textContent = counted(stacks.length, "stack") + order + inside;
  const roots = templates.filter(({ file }) => !file);
  fill(byId("stack-list"), ...roots.map((root, index) => card(root, index, model, actions)));
}

/** @type {(root: Template, index: number, model: Model, actions: Actions) => HTMLElement} */
function card(root, index, model, actions) {
  const { name, region, provider } = root.stack;
  const where = [region !== name && region, provider && `account of ${provider}`].filter(Boolean);
  const heading = element(
    "div",
    { class: "row" },
    element("h3", {}, `${index + 1}. ${name}`),
    element("span", { class: "muted" }, where.join(", ")),
    members(root, model, actions),
  );
  const nested = [...root.children.values()].map((child) =>
    element(
      "li",
      {},
      element("div", { class: "row" }, code(child.file ?? ""), members(child, model, actions)),
      passed(child, model, actions),
    ),
  );
  return element(
    "li",
    {},
    model.stacks.length > 1 && heading,
    passed(root, model, actions),
    nested.length > 0 && element("ul", { class: "nested" }, ...nested),
  );
}

/** @type {(template: Template, model: Model, actions: Actions) => Child} */
function members({ stack, file }, { resources }, { filter }) {
  const { length } = resources.filter(
    (it) => it.deployed_in === stack.name && (!file || it.stack === file),
  );
  if (length === 0) return undefined;
  return button(counted(length, "resource"), () => filter(stackKey(stack.name, file)), "link");
}

/** @type {(template: Template, model: Model, actions: Actions) => Child} */
function passed(template, model, actions) {
  const values = model.wiring.passedTo(template);
  if (values.length === 0) return undefined;
  const nameOf = (/** @type {Template} */ { stack, file }) =>
    (stack === template.stack ? file : stack.name) ?? "the root template";
  const origins = [...new Set(values.map(({ from }) => nameOf(from)))];
  const summary = `Takes ${counted(values.length, "value")} from ${origins.join(", ")}`;
  const list = boundedList(values, MOST_VALUES, ({ name, from, makers, users }) => {
    const owners = (/** @type {string[]} */ ids) => ids.map((id) => model.owners.get(id));
    const readers = template.file ? owners(users) : readersOf(name, template, model);
    return [
      side(owners(makers), actions) ?? code(makers.join(", ") || nameOf(from)),
      element("code", { class: "passed" }, name),
      side(readers, actions) ?? code(users.join(", ") || "an output"),
    ];
  });
  list.className = "values";
  const attributes = template.file ? {} : { open: "" };
  return element("details", attributes, element("summary", {}, summary), list);
}

/**
 * The report knows who reads a stack's parameter, also inside its nested stacks.
 * @param {string} name
 * @param {Template} root
 * @param {Model} model
 * @returns {(import("./model.js").Resource | undefined)[]}
 */
function readersOf(name, { stack }, { report, byAddress }) {
  /** @type {{ address: string }[]} */
  const uses = report.parameters.find((/** @type {any} */ it) => it.name === name)?.used_by ?? [];
  return uses
    .map((use) => byAddress.get(use.address))
    .filter((it) => it?.deployed_in === stack.name);
}

/**
 * @param {(import("./model.js").Resource | undefined)[]} resources
 * @param {Actions} actions
 * @returns {HTMLElement | undefined}
 */
function side(resources, actions) {
  const distinct = [...new Set(resources.flatMap((resource) => resource ?? []))];
  if (distinct.length === 0) return undefined;
  return boundedList(distinct, MOST_LINKS, (resource) => [linkTo(resource, actions)]);
}
