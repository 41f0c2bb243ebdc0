// Decides which part each new file is. In go the files that the form has and the new ones. Out
// come the files that it has now, and a line for each that was replaced or is not used.

import { Problem } from "./client.js";
import { counted } from "./dom.js";
import { pack } from "./folder.js";
import { headOf, isConfiguration, isGzippedTar, kindOf, withoutGzip } from "./kinds.js";

/** @typedef {import("./folder.js").Listed} Listed */
/** @typedef {import("./kinds.js").Kind} Kind */
/** @typedef {import("./kinds.js").Part} Part */

/**
 * @typedef {object} Pick
 * @property {string} name
 * @property {Blob} blob A copy, so that every download is of the same bytes.
 * @property {"sample" | "folder" | "guess"} [origin] Set if the page chose it, and not the user.
 * @property {Listed[]} [loose] For sources, the single files that were packed.
 */

/** @typedef {Pick & { kind: Kind }} Known */
/** @typedef {{ picks: Map<Part, Pick>, notices: string[] }} Outcome */

/** @type {Record<Part, string>} */
export const TITLES = {
  tfplan: "Saved plan",
  plan: "Plan JSON",
  sources: "Sources",
  overrides: "Overrides",
  previous: "Previous",
};

/** @type {Part[]} */
const PLANS = ["tfplan", "plan"];
/** Only these files of a checkout are opened to see if they are another part. */
const MAY_BE_PART = /^[^.]*$|plan|\.(json|out|bin|gz|zip)$/i;
const LARGEST_OPENED = 256 << 20;
const MOST_NAMED = 5;

/** @type {(picks: Map<Part, Pick>) => boolean} */
export const hasPlan = (picks) => PLANS.some((part) => picks.has(part));

/**
 * Puts each file where its content says.
 * @type {(before: Map<Part, Pick>, listed: Listed[]) => Promise<Outcome>}
 */
export async function sortOut(before, listed) {
  const [checkout, others] = splitCheckout(listed);
  const known = await Promise.all(others.map(identify));
  /** @type {Outcome} */
  const added = { picks: new Map(), notices: [] };
  const isSource = (/** @type {Known} */ { kind }) =>
    kind === "configuration" || kind === "unknown";
  const rest = known.filter(isSource);

  for (const file of known.filter((it) => !isSource(it))) {
    const part = /** @type {Part} */ (file.kind);
    const first = added.picks.get(part);
    if (first) added.notices.push(notUsed([file], `the ${TITLES[part]} is \`${first.name}\``));
    else added.picks.set(part, file);
  }

  const loose = rest.map(({ name, blob }) => ({ path: name, blob }));
  const hasConfiguration = rest.some(({ kind }) => kind === "configuration");
  const packedBefore = before.get("sources")?.loose;
  // Beside single configuration files, any other may be one that they read.
  const addsToLoose = packedBefore && rest.length > 0 && hasPlan(before);
  if (checkout.length > 0 || hasConfiguration || addsToLoose) {
    const archive = added.picks.get("sources");
    if (archive) added.notices.push(notUsed([archive], "the other files are the sources"));
    if (checkout.length > 0) await addCheckout(added, [...checkout, ...loose]);
    else await addLoose(added, [...(packedBefore ?? []), ...loose]);
    await addPartsInside(added, checkout, before);
  } else if (rest.length > 0) {
    addUnknown(added, rest, before);
  }
  return merge(before, added);
}

/**
 * Puts a file where the user says.
 * @type {(before: Map<Part, Pick>, listed: Listed[], part: Part) => Promise<Outcome>}
 */
export async function place(before, listed, part) {
  /** @type {Outcome} */
  const added = { picks: new Map(), notices: [] };
  const file = await identify(listed[0]);
  if (part === "sources" && file.kind === "configuration") return sortOut(before, listed);
  // The two forms of a plan are easy to mix up, and the content leaves no doubt.
  const form = PLANS.find((it) => it === file.kind);
  added.picks.set(form && PLANS.includes(part) ? form : part, file);
  return merge(before, added);
}

/**
 * A folder with no configuration in it is only a handful of files.
 * @type {(listed: Listed[]) => [Listed[], Listed[]]}
 */
function splitCheckout(listed) {
  const inFolders = listed.filter(({ path }) => path.includes("/"));
  if (!listed.some(({ path }) => isConfiguration(path))) return [[], listed];
  return [inFolders, listed.filter(({ path }) => !path.includes("/"))];
}

/** @type {(file: Listed) => Promise<Known>} */
async function identify({ path: name, blob: file }) {
  try {
    const copy = new Blob([await /** @type {Blob} */ (file).arrayBuffer()]);
    if (await isGzippedTar(copy)) return { name, blob: copy, kind: "sources" };
    const blob = await withoutGzip(copy);
    return { name, blob, kind: await kindOf(name, blob) };
  } catch {
    const detail = `\`${name}\` cannot be read, or is a gzip that is damaged or too large.`;
    throw new Problem({ code: "unreadable_file", detail: `${detail} Nothing was added.` });
  }
}

/** @type {(added: Outcome, files: Listed[]) => Promise<void>} */
async function addCheckout(added, files) {
  const tops = new Set(files.map(({ path }) => path.replace(/\/.*/s, "/")));
  const { blob, leftOut } = await pack(files);
  const name = `${[...tops].slice(0, MOST_NAMED).join(", ")} (${counted(files.length, "file")})`;
  added.picks.set("sources", { name, blob });
  if (leftOut.length > 0) {
    added.notices.push(`Left out of the sources, as too large or unreadable: ${named(leftOut)}.`);
  }
}

/** @type {(added: Outcome, files: Listed[]) => Promise<void>} */
async function addLoose(added, files) {
  const loose = [...new Map(files.map((file) => [file.path, file])).values()];
  const name = loose.map(({ path }) => path).join(", ");
  added.picks.set("sources", { name, blob: (await pack(loose)).blob, loose });
}

/**
 * A checkout often holds its plan and its overrides. They never take the place of what the user
 * chose, and where there are several none is guessed at.
 * @type {(added: Outcome, checkout: Listed[], before: Map<Part, Pick>) => Promise<void>}
 */
async function addPartsInside(added, checkout, before) {
  const found = await partsInside(checkout);
  const chosen = new Map([...[...before].filter(([, it]) => !it.origin), ...added.picks]);
  const form = found.some(({ kind }) => kind === "tfplan") ? "tfplan" : "plan";
  for (const part of /** @type {Part[]} */ ([form, "overrides", "previous"])) {
    const files = found.filter(({ kind }) => kind === part);
    if (files.length === 0) continue;
    const rivals = (part === form ? PLANS : [part]).flatMap((it) => chosen.get(it) ?? []);
    if (rivals.length > 0) {
      if (await sharesFile(files, rivals)) continue;
      added.notices.push(notUsed(files, `you chose \`${rivals[0].name}\``));
    } else if (part === "previous") {
      // A template in a checkout may be anyone's, and `previous` changes the answer.
      added.notices.push(notUsed(files, "choose what is deployed as Previous, to see the changes"));
    } else if (files.length > 1) {
      added.notices.push(notUsed(files, `choose one as ${TITLES[part]}`));
    } else {
      added.picks.set(part, { ...files[0], origin: "folder" });
    }
  }
}

/**
 * The files at a checkout's top, or beside a module's, that may be other parts.
 * @type {(checkout: Listed[]) => Promise<Known[]>}
 */
async function partsInside(checkout) {
  const folderOf = (/** @type {Listed} */ { path }) => path.slice(0, path.lastIndexOf("/"));
  const own = checkout.filter(({ path }) => !path.includes("/."));
  const modules = new Set(own.filter(({ path }) => isConfiguration(path)).map(folderOf));
  const found = [];
  for (const file of own) {
    const folder = folderOf(file);
    const isNear = modules.has(folder) || !folder.includes("/");
    const isSmall = (file.blob?.size ?? 0) <= LARGEST_OPENED;
    if (!isNear || !isSmall || !MAY_BE_PART.test(file.path.slice(folder.length + 1))) continue;
    const known = await identify(file).catch(() => undefined);
    if (known) found.push(known);
  }
  return found;
}

/** @type {(some: Pick[], others: Pick[]) => Promise<boolean>} */
async function sharesFile(some, others) {
  for (const { blob } of some) {
    for (const other of others.filter((it) => it.blob.size === blob.size)) {
      const [left, right] = await Promise.all([blob, other.blob].map((it) => headOf(it, it.size)));
      if (left.every((byte, index) => byte === right[index])) return true;
    }
  }
  return false;
}

/**
 * With no plan yet, the first is sent as one, since the service can say what it is instead.
 * @type {(added: Outcome, files: Known[], before: Map<Part, Pick>) => void}
 */
function addUnknown(added, files, before) {
  const isReal = (/** @type {Part} */ part) =>
    before.has(part) && !["guess", "sample"].includes(before.get(part)?.origin ?? "");
  let unused = files;
  if (!hasPlan(added.picks) && !PLANS.some(isReal)) {
    added.picks.set("plan", { ...files[0], origin: "guess" });
    unused = files.slice(1);
  }
  const why =
    "it does not look like any of the five parts. To send it anyway, choose it in its box";
  if (unused.length > 0) added.notices.push(notUsed(unused, why));
}

/** @type {(before: Map<Part, Pick>, added: Outcome) => Outcome} */
function merge(before, added) {
  const picks = new Map(added.picks);
  const notices = [...added.notices];
  const newPlans = PLANS.flatMap((part) => added.picks.get(part) ?? []);
  const isNewCheckout = newPlans.some(({ origin }) => origin === "folder");
  const isPlanReplaced = PLANS.some((it) => picks.has(it) && before.has(it));
  for (const [part, old] of before) {
    const isStandIn = old.origin === "sample" || old.origin === "guess";
    const successor = added.picks.get(part);
    if (isStandIn && newPlans.length > 0) continue;
    if (successor) {
      const isRenewed = successor.loose ? old.loose : successor.name === old.name;
      if (!isRenewed) notices.push(`\`${successor.name}\` took the place of \`${old.name}\`.`);
    } else if (old.origin === "folder" && isNewCheckout) {
      notices.push(`\`${old.name}\` went with its folder.`);
    } else {
      picks.set(part, old);
      const mayBeStale = isPlanReplaced || (old.origin === "folder" && newPlans.length > 0);
      if (mayBeStale && PLANS.includes(part)) {
        notices.push(`\`${old.name}\` is still sent. Remove it if it is of an earlier plan.`);
      }
    }
  }
  return { picks, notices };
}

/** @type {(files: Pick[], why: string) => string} */
const notUsed = (files, why) => `Not used: ${named(files.map(({ name }) => name))}; ${why}.`;

/** @type {(names: string[]) => string} */
function named(names) {
  const first = names
    .slice(0, MOST_NAMED)
    .map((name) => `\`${name}\``)
    .join(", ");
  return names.length > MOST_NAMED ? `${first} and ${names.length - MOST_NAMED} more` : first;
}
