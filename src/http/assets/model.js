// Reads an answer as resources, the links between them, and the templates that hold them.

import { Wiring } from "./wiring.js";

/**
 * @typedef {object} Resource An entry of `mapped`, `folded` or `skipped`, with its findings.
 * @property {string} address
 * @property {string} type
 * @property {"mapped" | "folded" | "skipped"} outcome
 * @property {string} module The address of its module, which is empty for the root.
 * @property {string} name The rest of its address.
 * @property {boolean} isSetAside It is skipped, and that does not count against the verdict.
 * @property {string[]} logicalIds
 * @property {any[]} lost
 * @property {any[]} assumed
 * @property {any[]} parameters
 * @property {any[]} warnings
 * @property {any[]} changes
 * @property {Set<Resource>} needs
 * @property {Set<Resource>} neededBy
 * @property {Resource} [firstCause]
 * @property {string} [cause]
 * @property {string} [reason]
 * @property {string} [detail]
 * @property {string} [support]
 * @property {string} [stack] The file of its nested template.
 * @property {string} [deployed_in]
 * @property {boolean} [accepted]
 */

/**
 * @typedef {object} Model
 * @property {any} report
 * @property {any} import Under `mode=import`.
 * @property {import("./wiring.js").Stack[]} stacks In the order of deployment.
 * @property {import("./wiring.js").Template[]} templates None if `strict` failed.
 * @property {Wiring} wiring
 * @property {Resource[]} resources
 * @property {Map<string, Resource>} byAddress
 * @property {Map<string, Resource>} owners By logical ID.
 */

/** @type {Resource["outcome"][]} */
const OUTCOMES = ["mapped", "folded", "skipped"];
const MODULE_STEPS = /^(?:module\.[^.[]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?\.)*/;
const naturally = new Intl.Collator("en", { numeric: true }).compare;

/**
 * @param {any} answer
 * @param {boolean} hasRegion The request named a region, and so meant to leave out the others.
 * @returns {Model}
 */
export function readAnswer(answer, hasRegion) {
  const { report } = answer;
  const resources = OUTCOMES.flatMap((outcome) =>
    report[outcome].map((/** @type {any} */ entry) => readResource(entry, outcome, hasRegion)),
  );
  resources.sort((a, b) => naturally(a.module, b.module) || naturally(a.name, b.name));
  const byAddress = new Map(resources.map((resource) => [resource.address, resource]));
  for (const kind of ["lost", "assumed", "warnings", "changes"]) {
    for (const entry of report[kind] ?? []) byAddress.get(entry.address)?.[kind].push(entry);
  }
  for (const parameter of report.parameters) {
    for (const use of parameter.used_by) {
      byAddress.get(use.address)?.parameters.push({ ...parameter, ...use });
    }
  }

  const { template, nested_templates } = answer;
  const only = { template, nested_templates, import_steps: answer.import?.steps };
  const stacks = answer.stacks ?? (template ? [only] : []);
  const wiring = new Wiring(stacks);
  const owners = ownersOf(resources);
  const { templates } = wiring;
  const model = {
    report,
    import: answer.import,
    stacks,
    templates,
    wiring,
    resources,
    byAddress,
    owners,
  };
  link(model);
  return model;
}

/** @type {(entry: any, outcome: Resource["outcome"], hasRegion: boolean) => Resource} */
function readResource(entry, outcome, hasRegion) {
  const [steps] = entry.address.match(MODULE_STEPS);
  const isMeant = entry.reason === "not_targeted" || (entry.reason === "other_region" && hasRegion);
  return {
    ...entry,
    outcome,
    module: steps.slice(0, -1),
    name: entry.address.slice(steps.length),
    isSetAside: Boolean(isMeant || entry.accepted || entry.reason === "not_aws"),
    logicalIds: entry.logical_ids ?? [],
    lost: [],
    assumed: [],
    parameters: [],
    warnings: [],
    changes: [],
    needs: new Set(),
    neededBy: new Set(),
  };
}

/**
 * A logical ID belongs to the mapped resource that lists it first, or else to any that lists it.
 * @type {(resources: Resource[]) => Map<string, Resource>}
 */
function ownersOf(resources) {
  const mapped = resources.filter(({ outcome }) => outcome === "mapped");
  const owners = new Map(mapped.map((resource) => [resource.logicalIds[0], resource]));
  for (const resource of [...mapped, ...resources]) {
    for (const id of resource.logicalIds) if (!owners.has(id)) owners.set(id, resource);
  }
  return owners;
}

/** @param {Model} model */
function link({ resources, byAddress, owners, wiring }) {
  /** @type {(from: Resource, to?: Resource) => void} */
  const connect = (from, to) => {
    if (!to || to === from) return;
    from.needs.add(to);
    to.neededBy.add(from);
  };
  for (const [id, { template, body }] of wiring.declared) {
    const owner = owners.get(id);
    if (!owner) continue;
    const targets = [...wiring.follow(template, body), ...[body.DependsOn ?? []].flat()];
    for (const target of targets) connect(owner, owners.get(target));
  }
  for (const resource of resources) {
    resource.firstCause = byAddress.get(resource.cause ?? "");
    connect(resource, resource.firstCause);
    for (const id of resource.logicalIds) connect(resource, owners.get(id));
  }
}

/**
 * Whether a lost or assumed attribute counts against the verdict.
 * @type {(finding: { harmless?: boolean, accepted?: boolean }) => boolean}
 */
export const counts = ({ harmless, accepted }) => !harmless && !accepted;

/**
 * The CloudFormation types that a resource became.
 * @type {(resource: Resource, model: Model) => string[]}
 */
export const typesOf = ({ logicalIds }, { wiring }) =>
  logicalIds.flatMap((id) => wiring.declared.get(id)?.body.Type ?? []);
