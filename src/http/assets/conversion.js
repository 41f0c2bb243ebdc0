// All that the service gives for one state of the form. Each thing is asked for once, and calls
// run side by side. Templates are the service's own bytes, and are never written again here.

import { convert, Problem } from "./client.js";
import { readAnswer } from "./model.js";
import { showProgress, track } from "./status.js";
import { readZip } from "./zip.js";

/**
 * The options behind each choice of format.
 * @type {Record<string, Record<string, string>>}
 */
const FORMATS = {
  json: { format: "json" },
  yaml: { format: "yaml", style: "readable" },
  plain: { format: "yaml", style: "plain" },
};
const TEMPLATE_PATH = /^(stacks\/[^/]+\/)?(template|nested\/[^/]+|import\/.+\.template)\.\w+$/;

export class Conversion {
  #stopper = new AbortController();
  /** @type {Map<string, Promise<any>>} */
  #asked = new Map();

  /** @param {import("./client.js").Request} request */
  constructor(request) {
    this.request = request;
  }

  /** @param {import("./client.js").Request} other */
  isOf({ picks, query, token }) {
    const own = this.request;
    const hasSameOptions = JSON.stringify(own.query) === JSON.stringify(query);
    return own.picks === picks && hasSameOptions && own.token === token;
  }

  /** Ends the calls that are under way. What has arrived is kept. */
  stop() {
    this.#stopper.abort();
    this.#stopper = new AbortController();
  }

  /**
   * Where `strict` fails, the model has the report and no template.
   * @returns {Promise<import("./model.js").Model>}
   */
  model() {
    return this.#once("model", async () => {
      const hasRegion = this.request.query.some(([name]) => name === "region");
      try {
        return readAnswer(JSON.parse(await (await this.#ask({})).text()), hasRegion);
      } catch (error) {
        if (!(error instanceof Problem && error.report)) throw error;
        return readAnswer({ report: error.report }, hasRegion);
      }
    });
  }

  /**
   * The report is the same without `strict`, and tells why that fails.
   * @returns {Promise<Blob>}
   */
  report() {
    return this.#once("report", () => this.#ask({ output: "markdown", strict: "false" }));
  }

  /** @type {(format: string) => Promise<Blob>} */
  bundle(format) {
    return this.#once(`bundle ${format}`, () =>
      this.#ask({ output: "bundle", ...FORMATS[format] }),
    );
  }

  /**
   * @param {string} format
   * @returns {Promise<Map<string, Blob>>} Each template, by its path in the bundle.
   */
  templates(format) {
    return this.#once(`templates ${format}`, async () => {
      const model = await this.model();
      if (model.templates.length > 1 || model.import) return this.#bundledTemplates(format);
      try {
        const blob = await this.#ask({ output: "template", ...FORMATS[format] });
        return new Map([[`template.${FORMATS[format].format}`, blob]]);
      } catch (error) {
        // What fits one file in one format may be split in another.
        if (!(error instanceof Problem && error.code === "split_needs_bundle")) throw error;
        return this.#bundledTemplates(format);
      }
    });
  }

  /** @type {(format: string) => Promise<Map<string, Blob>>} */
  async #bundledTemplates(format) {
    const templates = new Map();
    for (const [path, read] of await readZip(await this.bundle(format))) {
      if (TEMPLATE_PATH.test(path)) templates.set(path, await read());
    }
    return templates;
  }

  /** @type {(options: Record<string, string>) => Promise<Blob>} */
  #ask(options) {
    return convert(this.request, options, this.#stopper.signal, showProgress);
  }

  /**
   * A failure is forgotten, so that asking again tries again.
   * @template Value
   * @param {string} key
   * @param {() => Promise<Value>} make
   * @returns {Promise<Value>}
   */
  #once(key, make) {
    const known = this.#asked.get(key);
    if (known) return known;
    const made = track(make);
    this.#asked.set(key, made);
    made.catch(() => this.#asked.delete(key));
    return made;
  }
}
