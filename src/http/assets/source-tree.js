// Finds a resource's block in the saved plan or the checkout. Source can hold secrets, so it is
// read here, from the user's own files, and is never in the service's answer.

import { blocksOf } from "./hcl.js";
import { decode, headOf, isConfiguration, withoutGzip } from "./kinds.js";
import { isTar, readTar } from "./tar.js";
import { readZip } from "./zip.js";

/** @typedef {import("./model.js").Resource} Resource */
/** @typedef {import("./hcl.js").Block & { path: string }} Found */

const INDEX = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;
const SAVED_MANIFEST = "tfconfig/modules.json";
const MANIFEST = ".terraform/modules/modules.json";

export class SourceTree {
  /** @type {import("./zip.js").Archive} */
  #files;
  /** The paths of the configuration files, by their folder. */
  #folders;
  /** @type {Map<string, Promise<Map<string, Found[]>>>} */
  #modules = new Map();

  /**
   * The saved plan comes first, since it always has the plan's own source.
   * @param {import("./client.js").Request["picks"]} picks
   * @returns {Promise<SourceTree | undefined>}
   */
  static async of(picks) {
    const pick = picks.get("tfplan") ?? picks.get("sources");
    if (!pick) return undefined;
    const blob = await withoutGzip(pick.blob);
    return new SourceTree(await (isTar(await headOf(blob, 512)) ? readTar(blob) : readZip(blob)));
  }

  /** @param {import("./zip.js").Archive} archive */
  constructor(archive) {
    this.#files = new Map([...archive].map(([path, read]) => [join(path), read]));
    const paths = [...this.#files.keys()].filter(
      (it) => isConfiguration(it) && !/(^|\/)\._/.test(it),
    );
    this.#folders = Map.groupBy(paths.sort(), (path) => join(path, ".."));
  }

  /**
   * @param {Resource} resource
   * @param {Resource[]} all The plan's resources, by which its root module is known.
   * @param {string} [root] The option.
   * @returns {Promise<{ blocks: Found[], isCertain: boolean }>} Several blocks if a file overrides
   *   it, or if it is not certain which folder is the root module's.
   */
  async find(resource, all, root) {
    const { calls, name } = placeOf(resource);
    if (this.#files.has(SAVED_MANIFEST)) {
      return { blocks: await this.#inSavedPlan(calls.join("."), name), isCertain: true };
    }
    const folders = new Set();
    for (const candidate of await this.#roots(all, root)) {
      folders.add(await this.#folderOf(candidate, calls));
    }
    folders.delete(undefined);
    const modules = await Promise.all([...folders].map((folder) => this.#module(folder)));
    return { blocks: modules.flatMap((it) => it.get(name) ?? []), isCertain: folders.size < 2 };
  }

  /** @type {(key: string, name: string) => Promise<Found[]>} */
  async #inSavedPlan(key, name) {
    const folder = listedFolder(await this.#json(SAVED_MANIFEST), key) ?? "";
    const blocks = (await this.#module(`tfconfig/m-${key}`)).get(name) ?? [];
    return blocks.map((it) => ({ ...it, path: join(folder, it.path.replace(/.*\//, "")) }));
  }

  /**
   * The folders that declare all that the plan has in its root module.
   * @type {(all: Resource[], root?: string) => Promise<string[]>}
   */
  async #roots(all, root) {
    const folders = [...this.#folders.keys()].filter((it) => !it.includes(".terraform/"));
    if (root !== undefined) {
      const named = join(root);
      // An archive may have one folder around everything.
      const wrapped = folders.filter((folder) => folder.replace(/^[^/]*\/?/, "") === named);
      return folders.includes(named) ? [named] : wrapped;
    }
    const places = all.map(placeOf);
    const names = [...new Set(places.map(({ calls: [it], name }) => (it ? `module.${it}` : name)))];
    const modules = await Promise.all(folders.map((folder) => this.#module(folder)));
    return folders.filter((_, index) => names.every((name) => modules[index].has(name)));
  }

  /** @type {(root: string, calls: string[]) => Promise<string | undefined>} */
  async #folderOf(root, calls) {
    const manifest = (await this.#json(join(root, MANIFEST)))?.Modules;
    let folder = root;
    for (const [depth, call] of calls.entries()) {
      const blocks = (await this.#module(folder)).get(`module.${call}`) ?? [];
      const source = String(blocks.findLast((block) => block.source)?.source);
      const fetched = listedFolder(manifest, calls.slice(0, depth + 1).join("."));
      if (/^\.\.?[/\\]/.test(source)) folder = join(folder, source);
      else if (fetched !== undefined) folder = join(root, fetched);
      else return undefined;
    }
    return folder;
  }

  /**
   * A folder's blocks by name, with those of override files last.
   * @type {(folder: string) => Promise<Map<string, Found[]>>}
   */
  #module(folder) {
    const read = async () => {
      const weight = (/** @type {string} */ path) => Number(/(^|[/_])override\.[^/]+$/.test(path));
      const paths = (this.#folders.get(folder) ?? []).toSorted((a, b) => weight(a) - weight(b));
      const texts = await Promise.all(paths.map((path) => this.#text(path)));
      const blocks = paths.flatMap((path, index) =>
        blocksOf(path, texts[index]).map((block) => ({ ...block, path })),
      );
      return Map.groupBy(blocks, ({ name }) => name);
    };
    const module = this.#modules.get(folder) ?? read();
    this.#modules.set(folder, module);
    return module;
  }

  /** @type {(path: string) => Promise<string>} */
  async #text(path) {
    const blob = await this.#files.get(path)?.();
    return blob ? decode(new Uint8Array(await blob.arrayBuffer())) : "";
  }

  /** @type {(path: string) => Promise<any>} */
  #json(path) {
    return this.#text(path)
      .then(JSON.parse)
      .catch(() => undefined);
  }
}

/** @type {(resource: Resource) => { calls: string[], name: string }} */
function placeOf({ module, name }) {
  const steps = module ? module.replace(INDEX, "").split(".") : [];
  return { calls: steps.filter((_, index) => index % 2 === 1), name: name.replace(INDEX, "") };
}

/** @type {(manifest: any, key: string) => string | undefined} */
const listedFolder = (manifest, key) => [manifest].flat().find((it) => it?.Key === key)?.Dir;

/**
 * One path, with no `.`, and with `..` only at its start.
 * @type {(...paths: string[]) => string}
 */
function join(...paths) {
  /** @type {string[]} */
  const steps = [];
  for (const step of paths.join("/").split(/[/\\]/)) {
    if (step === ".." && steps.length > 0 && steps.at(-1) !== "..") steps.pop();
    else if (step !== "" && step !== ".") steps.push(step);
  }
  return steps.join("/");
}
