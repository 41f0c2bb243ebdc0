// Under `mode=import`: the steps by which CloudFormation takes over what Terraform has built.

import { boundedList, byId, code, counted, element, fill, prose } from "./dom.js";
import { linkTo } from "./links.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./model.js").Model} Model */

const MOST = 40;

/** @type {(model: Model, actions: import("./links.js").Actions) => void} */
export function showImport(model, actions) {
  byId("import").hidden = !model.import;
  if (!model.import) return;
  const imports = model.stacks.flatMap(stackSteps);
  const start =
    "Read its `report.md`, then follow `RUNBOOK.md`, which has each command and how to go back. " +
    "Its `deploy.sh` does the steps before “Detect drift”.";
  const drift = "An import does not compare the template with reality. This is the first check.";
  const steps = [
    step("Download the bundle", start),
    ...imports,
    step("Detect drift", drift),
    release(model.import),
  ];
  fill(byId("import-steps"), ...(imports.length > 0 ? steps : []));
  byId("import-note").textContent =
    imports.length > 0
      ? "Nothing is made, changed or deleted, and what is skipped stays with Terraform. " +
        "Let nobody run terraform apply until the last step."
      : "There is nothing to import. An import needs a plan of infrastructure that exists, so " +
        "apply first and plan again.";

  /** @type {{ address: string, detail: string }[]} */
  const staying = model.import.not_importable;
  const explained = (/** @type {(typeof staying)[0]} */ { address, detail }) => {
    const resource = model.byAddress.get(address);
    return [resource ? linkTo(resource, actions) : code(address), actions.offers.paragraph(detail)];
  };
  const title = `${counted(staying.length, "resource")} that cannot be imported`;
  fill(byId("staying"), staying.length > 0 && folded(title, boundedList(staying, MOST, explained)));
}

/** @type {(stack: import("./wiring.js").Stack, index: number, all: unknown[]) => HTMLElement[]} */
function stackSteps({ name, template, import_steps: changeSets = [] }, _, all) {
  const into = all.length > 1 ? ` into ${name}` : "";
  const steps = changeSets.map(({ resources_to_import: { length } }) =>
    step(
      `Import ${counted(length, "CloudFormation resource")}${into}`,
      "One change set. Review it before you execute it: every action must be `Import`.",
    ),
  );
  if (steps.length > 0 && Object.keys(template.Outputs ?? {}).length > 0) {
    const title = all.length > 1 ? `Add the outputs to ${name}` : "Add the outputs";
    steps.push(step(title, "An update that touches no resource, since an import cannot add them."));
  }
  return steps;
}

/** @type {(answer: any) => HTMLElement} */
function release(answer) {
  /** @type {(title: string, addresses: string[]) => Child} */
  const listed = (title, addresses) =>
    addresses.length > 0 &&
    folded(
      `${title} (${addresses.length})`,
      boundedList(addresses, MOST, (it) => [code(it)]),
    );
  const removed = answer.removed_blocks;
  return step(
    "Release from Terraform",
    "The blocks leave the configuration, and Terraform forgets the resources.",
    listed("Blocks to delete", answer.blocks_to_delete),
    listed("Modules to edit a copy of", answer.modules_to_copy),
    listed("Addresses for terraform state rm", answer.state_rm),
    removed && folded("The removed blocks to add", element("pre", { tabindex: 0 }, removed)),
  );
}

/** @type {(title: string, text: string, ...more: Child[]) => HTMLElement} */
const step = (title, text, ...more) =>
  element("li", {}, element("strong", {}, title), element("p", {}, ...prose(text)), ...more);

/** @type {(title: string, content: HTMLElement) => HTMLElement} */
const folded = (title, content) => element("details", {}, element("summary", {}, title), content);
