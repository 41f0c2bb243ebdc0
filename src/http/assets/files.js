// The form's files: the drop, the choosers, the sample, and a box for each part.

import { load } from "./client.js";
import { button, byId, element, number } from "./dom.js";
import { listChosen, listDropped } from "./folder.js";
import { place, sortOut, TITLES } from "./picks.js";
import { showNotice, showProgress, track } from "./status.js";

/** @typedef {import("./kinds.js").Part} Part */
/** @typedef {import("./picks.js").Outcome} Outcome */

/** @type {Record<Part, string>} */
const HINTS = {
  tfplan: "From terraform plan -out",
  plan: "Not needed with the saved plan",
  sources: "The checkout, as a zip or tar",
  overrides: "Fills gaps and accepts findings",
  previous: "The deployed template or bundle",
};

export class Files {
  /**
   * A change makes a new map, so a request can keep the one that it was made from.
   * @type {Outcome["picks"]}
   */
  picks = new Map();
  /** Changes are made in the order in which they were asked for, however long each takes. */
  settled = Promise.resolve();
  /** Gives up the change that is under way. */
  stop = () => {};
  /** @type {(() => void)[]} */
  #drawers = [];
  #onChange;
  #onError;

  /**
   * @param {() => void} onChange
   * @param {(error: unknown, retry: () => void) => void} onError
   */
  constructor(onChange, onError) {
    this.#onChange = onChange;
    this.#onError = onError;
    for (const part of /** @type {Part[]} */ (Object.keys(TITLES))) this.#addBox(part);
    for (const input of [byId("files"), byId("folder")]) {
      input.onchange = () => this.#take(listChosen(input));
    }
    byId("sample").onclick = () => this.#change(() => this.#sample());
    this.#listenForDrops();
  }

  /** The whole window takes a drop: a near miss would make the browser open the plan instead. */
  #listenForDrops() {
    const hasFiles = (/** @type {DragEvent} */ event) =>
      event.dataTransfer?.types.includes("Files");
    document.ondragover = (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      document.body.classList.add("dragging");
    };
    document.ondragleave = () => document.body.classList.remove("dragging");
    document.ondrop = (event) => {
      if (!event.dataTransfer || !hasFiles(event)) return;
      event.preventDefault();
      document.body.classList.remove("dragging");
      const listing = listDropped(event.dataTransfer);
      // A failure is shown when its turn comes.
      listing.catch(() => undefined);
      this.#take(listing);
    };
  }

  /**
   * @param {import("./folder.js").Listed[] | Promise<import("./folder.js").Listed[]>} listing
   * @param {Part} [part]
   */
  #take(listing, part) {
    this.#change(async () => {
      const listed = await listing;
      if (listed.length === 0) return { picks: this.picks, notices: ["There is no file in that."] };
      return part ? place(this.picks, listed, part) : sortOut(this.picks, listed);
    });
  }

  /** @returns {Promise<Outcome>} */
  async #sample() {
    const blob = await load("assets/sample.tfplan");
    const own = [...this.picks.values()].filter(({ origin }) => origin !== "sample");
    const names = own.map(({ name }) => `\`${name}\``).join(", ");
    return {
      picks: new Map([["tfplan", { name: "sample.tfplan", blob, origin: "sample" }]]),
      notices: names ? [`The sample took the place of ${names}.`] : [],
    };
  }

  /** @param {() => Promise<Outcome>} work */
  #change(work) {
    this.settled = this.settled.then(async () => {
      try {
        const { picks, notices } = await track(() => {
          showProgress("Reading");
          return new Promise((resolve, reject) => {
            this.stop = () => reject(new DOMException("Cancelled", "AbortError"));
            work().then(resolve, reject);
          });
        });
        this.picks = picks;
        showNotice(notices);
        for (const draw of this.#drawers) draw();
        this.#onChange();
      } catch (error) {
        this.#onError(error, () => this.#change(work));
      }
    });
  }

  /** @param {Part} part */
  #addBox(part) {
    const input = element("input", { type: "file", class: "unseen" });
    input.onchange = () => this.#take(listChosen(input), part);
    const note = element("small");
    const remove = button("×", () => {
      input.focus();
      this.#change(async () => {
        const picks = new Map(this.picks);
        picks.delete(part);
        return { picks, notices: [] };
      });
    });
    Object.assign(remove, { className: "quiet", ariaLabel: `Remove ${TITLES[part]}` });
    const label = element("label", {}, TITLES[part], note, input);
    const box = element("li", { id: `part-${part}` }, label, remove);
    const draw = () => {
      const pick = this.picks.get(part);
      box.classList.toggle("filled", Boolean(pick));
      note.textContent = note.title = pick ? describe(pick) : HINTS[part];
      remove.hidden = !pick;
    };
    draw();
    this.#drawers.push(draw);
    byId("parts").append(box);
  }
}

/** @type {(pick: import("./picks.js").Pick) => string} */
const describe = ({ name, blob }) => `${name} · ${number(Math.ceil(blob.size / 1024))} KiB`;
