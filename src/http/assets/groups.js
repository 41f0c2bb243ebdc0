// The groups that resources are counted in and filtered by. They count as the verdict does, so the
// page has the same numbers as a failure of `strict`.

import { counted, number } from "./dom.js";
import { counts } from "./model.js";

/** @typedef {import("./model.js").Model} Model */
/** @typedef {import("./model.js").Resource} Resource */

/**
 * @typedef {object} Group
 * @property {string} key
 * @property {string} label
 * @property {(resource: Resource) => boolean} holds
 */

/** @typedef {Group & { count: number, colour: string, hint: string }} Tally */

/**
 * Each resource is in exactly one of these.
 * @type {(model: Model) => Tally[]}
 */
export function outcomes({ resources }) {
  const kinds = [
    ["mapped", "mapped", "Declared in the template"],
    ["folded", "folded", "Merged into another resource"],
    ["skipped", "skipped", "Not in the template"],
    ["aside", "set aside", "Of another provider, excluded or accepted: not against the verdict"],
  ];
  return kinds.map(([key, words, hint]) => {
    const holds = (/** @type {Resource} */ resource) => colourOf(resource) === key;
    const count = resources.filter(holds).length;
    return { key, label: `${number(count)} ${words}`, holds, count, colour: key, hint };
  });
}

/** @type {(resource: Resource) => string} */
export const colourOf = ({ outcome, isSetAside }) => (isSetAside ? "aside" : outcome);

/**
 * These count attributes, and hold the resources that have one.
 * @type {(model: Model) => Tally[]}
 */
export function attributes({ report }) {
  const [lost, assumed] = [report.lost, report.assumed].map((it) => it.filter(counts).length);
  const harmless = report.lost.length + report.assumed.length - lost - assumed;
  const hasAccepted = [...report.lost, ...report.assumed].some(({ accepted }) => accepted);
  return [
    {
      key: "lost",
      label: `${counted(lost, "attribute")} lost`,
      holds: (resource) => resource.lost.some(counts),
      count: lost,
      colour: "lost",
      hint: "Set in Terraform, and not in the template",
    },
    {
      key: "assumed",
      label: `${counted(assumed, "attribute")} assumed`,
      holds: (resource) => resource.assumed.some(counts),
      count: assumed,
      colour: "lost",
      hint: "Inferred from the plan's references",
    },
    {
      key: "harmless",
      label: counted(harmless, hasAccepted ? "harmless or accepted finding" : "harmless finding"),
      holds: (resource) => ![...resource.lost, ...resource.assumed].every(counts),
      count: harmless,
      colour: "aside",
      hint: "These do not count against the verdict",
    },
  ];
}

/** @type {(stack?: string, file?: string) => string} */
export const stackKey = (stack, file) => `in ${[stack, file].filter(Boolean).join(" / ")}`;

/**
 * Every group that holds a resource.
 * @type {(model: Model) => Group[]}
 */
export function filters(model) {
  /** @type {(keysOf: (resource: Resource) => string[]) => Group[]} */
  const by = (keysOf) =>
    [...new Set(model.resources.flatMap(keysOf))]
      .sort()
      .map((key) => ({ key, label: key, holds: (resource) => keysOf(resource).includes(key) }));
  return [
    ...[...outcomes(model), ...attributes(model)].filter(({ count }) => count > 0),
    ...by(({ changes }) => changes.map(({ action }) => `change: ${action}`)),
    ...by(({ reason }) => (reason ? [`skipped: ${reason}`] : [])),
    ...by(({ lost }) => lost.map(({ reason }) => `lost: ${reason}`)),
    ...by(({ deployed_in: stack, stack: file }) => [
      ...(stack ? [stackKey(stack)] : []),
      ...(file ? [stackKey(stack, file)] : []),
    ]),
  ];
}
