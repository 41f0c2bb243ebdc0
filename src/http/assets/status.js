// Progress and messages. They stick to the foot of the window, so they are in view wherever the
// page is scrolled to, and nothing above them moves when they come or go.

import { button, byId, element, fill, prose } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

let tasksUnderWay = 0;

/**
 * Shows the progress bar until the last task has ended.
 * @template Value
 * @param {() => Promise<Value>} task
 * @returns {Promise<Value>}
 */
export async function track(task) {
  tasksUnderWay += 1;
  byId("progress").hidden = false;
  try {
    return await task();
  } finally {
    tasksUnderWay -= 1;
    byId("progress").hidden = tasksUnderWay === 0;
  }
}

/** @type {import("./client.js").Progress} */
export function showProgress(text, fraction) {
  const bar = byId("progress").querySelector("progress");
  byId("progress-text").textContent = text;
  if (Number.isFinite(fraction)) bar.value = fraction;
  else bar.removeAttribute("value");
}

/**
 * Says what went wrong, in place of the last such message.
 * @param {string} title
 * @param {string} detail
 * @param {Child[]} mends
 */
export function showProblem(title, detail, ...mends) {
  const text = element("p", {}, element("strong", {}, title), " ", ...prose(detail));
  show(byId("problem"), [text], mends);
}

/**
 * Says what became of the files, in place of the last such message. No line hides it.
 * @param {string[]} lines
 */
export function showNotice(lines) {
  const paragraphs = lines.map((line) => element("p", {}, ...prose(line)));
  show(byId("notice"), paragraphs, []);
}

export function hideProblem() {
  byId("problem").hidden = true;
}

/** @type {(box: HTMLElement, paragraphs: HTMLElement[], mends: Child[]) => void} */
function show(box, paragraphs, mends) {
  const dismiss = button("Dismiss", () => (box.hidden = true), "quiet");
  box.hidden = paragraphs.length === 0;
  fill(box, element("div", { class: "words" }, ...paragraphs), ...mends, dismiss);
}
