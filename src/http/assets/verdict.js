// The verdict, the coverage bar, and what to know before deploying.

import { badge, boundedList, byId, code, counted, dot, element, fill, number } from "./dom.js";
import { attributes, outcomes } from "./groups.js";
import { counts } from "./model.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./links.js").Actions} Actions */
/** @typedef {import("./model.js").Model} Model */

const MOST_NOTES = 100;
const MOST_USERS = 3;

/** @type {(model: Model, isImport: boolean, actions: Actions) => void} */
export function showVerdict(model, isImport, actions) {
  const { report } = model;
  const carried = report.mapped.length + report.folded.length;
  // Rounded down, so that 100% means all.
  const share = report.total ? ` (${Math.floor((100 * carried) / report.total)}%)` : "";
  const words = `${counted(report.total, "resource")} ${isImport ? "to import" : "converted"}`;
  byId("verdict").textContent = `${number(carried)} of ${words}${share}`;
  fill(byId("exactness"), badge(report.verdict === "exact" ? "mapped" : "skipped", report.verdict));

  const present = outcomes(model).filter(({ count }) => count > 0);
  byId("coverage").ariaLabel = present.map(({ label }) => label).join(", ");
  const segments = present.map(({ colour, label, count }) => {
    const segment = element("span", { class: colour, title: label });
    segment.style.flexGrow = String(count);
    return segment;
  });
  fill(byId("coverage"), ...segments);
  const tallies = [...present, ...attributes(model).filter(({ count }) => count > 0)];
  const buttons = tallies.map(({ key, colour, label, hint }) => {
    const click = () => actions.filter(key);
    return element("button", { value: key, title: hint, click }, dot(colour), label);
  });
  fill(byId("legend"), ...buttons);
  fill(byId("offers"), ...commonOffers(model, actions));
  fill(byId("notes"), ...notes(model, actions));
}

/**
 * The options that the skips and losses name, the most often named first.
 * @type {(model: Model, actions: Actions) => HTMLElement[]}
 */
function commonOffers({ report, resources }, { offers }) {
  const skips = resources.filter(({ outcome, isSetAside }) => outcome === "skipped" && !isSetAside);
  const findings = [...skips, ...report.lost.filter(counts)];
  const named = findings.flatMap(({ detail }) => offers.namedIn(detail));
  // Another region carries its own resources at the cost of all the rest.
  const gains = named.filter((setting) => !setting.startsWith("region="));
  return [...Map.groupBy(gains, (setting) => setting)]
    .sort(([, one], [, other]) => other.length - one.length)
    .map(([setting, { length }]) =>
      element("span", {}, offers.button(setting), ` for ${counted(length, "finding")}`),
    );
}

/** @type {(model: Model, actions: Actions) => Child[]} */
function notes({ report }, { offers }) {
  const { parameters, assets, capabilities, patches = [], moves = [] } = report;
  // These decide the verdict, and a long list is cut short.
  const weight = (/** @type {any} */ it) => Number(Boolean(it.address) && !it.accepted);
  const warnings = [...report.warnings].sort((one, other) => weight(other) - weight(one));
  const warning = (/** @type {any} */ it) => [
    code(it.code),
    it.accepted && badge("mapped", "accepted"),
    offers.paragraph(it.detail),
  ];
  return [
    note(counted(warnings.length, "warning"), warnings, warning, true),
    note(counted(parameters.length, "parameter"), parameters, (it) => [
      code(it.name),
      `${it.reason}: ${users(it.used_by)}`,
    ]),
    note(counted(moves.length, "moved resource"), moves, (it) => [
      code(it.address),
      `was ${it.previous_address}`,
    ]),
    note(`Patches (${number(patches.length)})`, patches, (it) => [
      code(it.address),
      it.paths.join(", "),
    ]),
    note(`${counted(assets.length, "file")} to upload`, assets, (it) => [
      code(it.path),
      `as ${it.key}`,
    ]),
    note("Capabilities to acknowledge", capabilities, (name) => [code(name)]),
  ];
}

/** @type {(uses: { address: string }[]) => string} */
function users(uses) {
  const first = uses.slice(0, MOST_USERS).map(({ address }) => address);
  return first.join(", ") + (uses.length > MOST_USERS ? ", …" : "");
}

/** @type {(title: string, entries: any[], draw: (it: any) => Child[], open?: boolean) => Child} */
function note(title, entries, draw, open = false) {
  if (entries.length === 0) return undefined;
  const list = boundedList(entries, MOST_NOTES, draw);
  return element("details", open ? { open: "" } : {}, element("summary", {}, title), list);
}
