// What became of one resource, and why. With none chosen, the first causes of the skips.

import { describeChange } from "./changes.js";
import { badge, boundedList, button, byId, code, element, fill, number } from "./dom.js";
import { colourOf } from "./groups.js";
import { linkTo } from "./links.js";
import { counts } from "./model.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./links.js").Actions} Actions */
/** @typedef {import("./model.js").Model} Model */
/** @typedef {import("./model.js").Resource} Resource */

const MOST = 40;

/** @type {(resource: Resource | undefined, model: Model, actions: Actions) => void} */
export function showDetail(resource, model, actions) {
  const pane = byId("detail");
  // The button that was pressed is about to go, and focus must not fall back to the page's top.
  if (pane.contains(document.activeElement)) pane.focus({ preventScroll: true });
  fill(pane, ...(resource ? describe(resource, model, actions) : overview(model, actions)));
  pane.scrollTop = 0;
}

/** @type {(resource: Resource, model: Model, actions: Actions) => Child[]} */
function describe(resource, model, actions) {
  const { offers } = actions;
  const linked = (/** @type {Resource} */ other) => [linkTo(other, actions)];
  const finding = (/** @type {any} */ entry) => [
    badge(counts(entry) ? "lost" : "aside", entry.reason ?? entry.code ?? "assumed"),
    entry.accepted && badge("mapped", "accepted"),
    entry.harmless && badge("mapped", "harmless"),
    entry.attribute && code(entry.attribute),
    offers.paragraph(entry.detail),
  ];
  const parameter = (/** @type {any} */ { reason, name, attribute }) => [
    badge("folded", reason),
    code(name),
    element("p", {}, attribute),
  ];
  const became = (/** @type {string} */ id) => [
    button(id, () => actions.mark(id), "link"),
    element("p", {}, model.wiring.declared.get(id)?.body.Type),
  ];
  const change = (/** @type {any} */ entry) => [
    ...describeChange(entry),
    entry.detail && offers.paragraph(entry.detail),
  ];
  const isSkipped = resource.outcome === "skipped";
  const place = [resource.deployed_in, resource.stack].filter(Boolean).join(" / ");
  const facts = [resource.reason ?? resource.support, place && `in ${place}`].filter(Boolean);
  const causes = resource.firstCause ? [resource.firstCause] : [];
  return [
    element("h2", {}, resource.address),
    element(
      "p",
      {},
      badge(colourOf(resource), resource.isSetAside ? "set aside" : resource.outcome),
      resource.accepted && badge("mapped", "accepted"),
      element("span", { class: "muted" }, facts.join(", ")),
    ),
    resource.detail && offers.paragraph(resource.detail),
    section("First cause", causes, linked),
    section("Changes", resource.changes, change),
    section(resource.outcome === "folded" ? "Went into" : "Became", resource.logicalIds, became),
    section("Warnings", resource.warnings, finding),
    section("Lost", resource.lost, finding),
    section("Assumed", resource.assumed, finding),
    section("Parameters", resource.parameters, parameter),
    !isSkipped && section("Needs", [...resource.needs], linked),
    section(isSkipped ? "Skipped because of it" : "Needed by", [...resource.neededBy], linked),
    element(
      "p",
      {},
      button("All first causes", () => actions.choose(), "link"),
    ),
  ];
}

/**
 * The skips that caused the others, the costliest first: mending one of these mends its cascade.
 * @type {(model: Model, actions: Actions) => Child[]}
 */
function overview({ resources }, actions) {
  const causes = resources.filter(
    ({ outcome, firstCause }) => outcome === "skipped" && !firstCause,
  );
  causes.sort(
    (a, b) => Number(a.isSetAside) - Number(b.isSetAside) || b.neededBy.size - a.neededBy.size,
  );
  const explained = (/** @type {Resource} */ cause) => [
    linkTo(cause, actions),
    actions.offers.paragraph(cause.detail ?? ""),
    cause.neededBy.size > 0 &&
      badge("skipped", `takes ${number(cause.neededBy.size)} more with it`),
  ];
  return [
    element("p", { class: "muted" }, "Choose a resource to see its source and what it became."),
    causes.length === 0 && element("p", {}, "No resource is skipped."),
    section("First causes of the skips", causes, explained),
  ];
}

/**
 * @template Item
 * @param {string} title
 * @param {Item[]} items
 * @param {(item: Item) => Child[]} draw
 * @returns {Child}
 */
function section(title, items, draw) {
  if (items.length === 0) return undefined;
  return element("div", {}, element("h3", {}, title), boundedList(items, MOST, draw));
}
