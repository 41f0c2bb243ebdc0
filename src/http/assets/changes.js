// What an update of the deployed stacks would do, as `terraform plan` shows it.

import { badge, boundedList, button, byId, code, element, fill, number } from "./dom.js";

/** @typedef {import("./links.js").Actions} Actions */
/** @typedef {import("./model.js").Model} Model */

const MOST = 100;

/** From the mildest to the gravest. */
const ACTIONS = new Map([
  ["add", { sign: "+", words: "to add", colour: "mapped" }],
  ["update", { sign: "~", words: "to update", colour: "folded" }],
  ["may_replace", { sign: "+/-?", words: "perhaps to replace", colour: "lost" }],
  ["replace", { sign: "+/-", words: "to replace", colour: "skipped" }],
  ["remove", { sign: "-", words: "to remove", colour: "skipped" }],
]);

/** @type {(action: string) => { sign: string, words: string, colour: string }} */
export const describeAction = (action) =>
  ACTIONS.get(action) ?? { sign: "?", words: action, colour: "lost" };

/** @type {(change: any) => number} */
const gravity = ({ action }) => [...ACTIONS.keys()].indexOf(action);

/** @type {(model: Model, actions: Actions) => void} */
export function showChanges(model, actions) {
  /** @type {any[] | undefined} */
  const changes = model.report.changes;
  byId("changes").hidden = !changes;
  if (!changes) return;
  const mildestFirst = changes.toSorted((one, other) => gravity(one) - gravity(other));
  const counts = [...Map.groupBy(mildestFirst, ({ action }) => action)].map(
    ([action, { length }]) => `${number(length)} ${describeAction(action).words}`,
  );
  byId("changes-title").textContent = `Changes: ${counts.join(", ") || "none"}`;
  const losses = changes.filter((change) => change.loses_data && !change.accepted).length;
  const verb = losses === 1 ? "loses" : "lose";
  fill(byId("losses"), losses > 0 && badge("skipped", `${number(losses)} ${verb} data`));

  // The list is cut short, so what matters most comes first.
  const byRisk = changes.toSorted(
    (one, other) => other.loses_data - one.loses_data || gravity(other) - gravity(one),
  );
  fill(
    byId("change-list"),
    boundedList(byRisk, MOST, (change) => row(change, model, actions)),
  );
  byId("change-list").hidden = changes.length === 0;
}

/** @type {(change: any, model: Model, actions: Actions) => HTMLElement[]} */
function row(change, model, actions) {
  const { sign, colour } = describeAction(change.action);
  // The plan may no longer have it.
  const resource = model.byAddress.get(change.address);
  const name = resource
    ? button(change.address, () => actions.choose(resource), "link")
    : code(change.address);
  const stack = model.stacks.length > 1 && resource?.deployed_in;
  const place = stack && element("span", { class: "muted" }, `in ${stack}`);
  const summary = element("div", { class: "row" }, name, ...describeChange(change), place);
  return [
    element("code", { class: `sign ${colour}`, "aria-hidden": "true" }, sign),
    element("div", {}, summary, change.detail && actions.offers.paragraph(change.detail)),
  ];
}

/** @type {(change: any) => import("./dom.js").Child[]} */
export function describeChange({ action, type, properties, loses_data: losesData, accepted }) {
  const { words, colour } = describeAction(action);
  const causes = properties.length > 0 ? `${type}: ${properties.join(", ")}` : type;
  return [
    badge(colour, words),
    losesData &&
      (accepted ? badge("lost", "loses data, as accepted") : badge("skipped", "loses data")),
    element("span", { class: "muted" }, causes),
  ];
}
