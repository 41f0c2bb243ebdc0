// The panes that show one answer, and which resource is chosen in them.

import { showChanges } from "./changes.js";
import { showDetail } from "./detail.js";
import { byId } from "./dom.js";
import { Graph } from "./graph.js";
import { Trail } from "./history.js";
import { showImport } from "./import.js";
import { Resources } from "./resources.js";
import { SourceView } from "./source.js";
import { showStacks } from "./stacks.js";
import { TemplateView } from "./template.js";
import { showVerdict } from "./verdict.js";

/** @typedef {import("./client.js").Request} Request */
/** @typedef {import("./model.js").Model} Model */
/** @typedef {import("./model.js").Resource} Resource */

export class Result {
  template = new TemplateView();
  graph = new Graph((/** @type {Resource} */ resource) => this.#visit(resource));
  #resources = new Resources((resource, isStep) => {
    if (isStep) this.#choose(resource);
    else this.#visit(resource);
  });
  #source = new SourceView();
  #trail = new Trail(
    () => ({ address: this.#address, ...this.#resources.narrowing }),
    (view) => this.#restore(view),
  );
  /** @type {{ model: Model, request: Request } | undefined} */
  #shown;
  /**
   * Of the chosen resource, which stays chosen from one answer to the next.
   * @type {string | undefined}
   */
  #address;
  /** @type {import("./links.js").Actions} */
  #actions;

  /** @param {import("./offers.js").Offers} offers */
  constructor(offers) {
    this.#actions = {
      offers,
      choose: (resource) => {
        this.#visit(resource);
        reveal(byId("detail"));
      },
      filter: (key) => this.#toggleFilter(key),
      mark: (logicalId) => {
        this.template.mark([logicalId]);
        byId("template-pane").scrollIntoView({ block: "nearest" });
      },
    };
  }

  /** @type {(model: Model, request: Request) => void} */
  show(model, request) {
    if (this.#shown?.model === model) return;
    if (this.#shown?.request.picks !== request.picks) {
      this.#resources.narrowing = { search: "", filter: "" };
    }
    this.#shown = { model, request };
    const isImport = request.query.some(([name, value]) => name === "mode" && value === "import");
    byId("result").hidden = false;
    offerDownloads(model, isImport);
    showChanges(model, this.#actions);
    showVerdict(model, isImport, this.#actions);
    showImport(model, this.#actions);
    showStacks(model, this.#actions);
    this.#resources.show(model);
    this.graph.show(model);
    this.#choose(model.byAddress.get(this.#address ?? ""));

    const isAtWork = document.activeElement?.closest("#settings, #result");
    const heading = byId(model.report.changes ? "changes-title" : "verdict");
    if (!isAtWork) heading.focus({ preventScroll: true });
  }

  hide() {
    this.#shown = undefined;
    byId("result").hidden = true;
  }

  /**
   * Dims the result while the form says something else, as when an option is being typed.
   * @type {(picks: Request["picks"], query: Request["query"]) => void}
   */
  markUnlessOf(picks, query) {
    const shown = this.#shown?.request;
    byId("result").ariaBusy = shown?.picks !== picks || String(shown.query) !== String(query);
  }

  /** @param {Resource} [resource] */
  #visit(resource) {
    if (resource?.address !== this.#address) this.#trail.leave();
    this.#choose(resource);
  }

  /** @param {string} key */
  #toggleFilter(key) {
    const isOn = this.#resources.narrowing.filter === key;
    this.#trail.leave();
    this.#resources.narrowing = { search: "", filter: isOn ? "" : key };
    if (!isOn) reveal(byId("resources"));
  }

  /** @param {import("./history.js").View} view */
  #restore({ address = "", search, filter }) {
    this.#resources.narrowing = { search, filter };
    this.#choose(this.#shown?.model.byAddress.get(address));
  }

  /** @param {Resource} [resource] */
  #choose(resource) {
    if (!this.#shown) return;
    const { model, request } = this.#shown;
    this.#address = resource?.address;
    this.#resources.choose(resource);
    this.template.mark(resource?.logicalIds ?? []);
    this.graph.choose(resource);
    this.#source.show(resource, model, request);
    showDetail(resource, model, this.#actions);
  }
}

/**
 * One template is enough only for one new stack. All else is deployed from the bundle.
 * @type {(model: Model, isImport: boolean) => void}
 */
function offerDownloads({ templates }, isImport) {
  const isRefused = templates.length === 0;
  for (const id of ["download-bundle", "download", "copy", "format"]) byId(id).hidden = isRefused;
  if (isRefused) byId("file").hidden = true;
  const needsBundle = isImport || templates.length > 1;
  byId("download-report").classList.toggle("primary", isRefused);
  byId("download-bundle").classList.toggle("primary", needsBundle);
  byId("download").classList.toggle("primary", !needsBundle);
}

/** @param {HTMLElement} pane */
function reveal(pane) {
  pane.focus({ preventScroll: true });
  pane.scrollIntoView({ block: "nearest" });
}
