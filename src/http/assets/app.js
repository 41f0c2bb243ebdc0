// Ties the result to the form. There is one conversion at a time, that of the form as it stands,
// and all that is shown, copied or downloaded comes from it.

import { Problem } from "./client.js";
import { Conversion } from "./conversion.js";
import { button, byId, copy, save } from "./dom.js";
import { Files } from "./files.js";
import { Offers } from "./offers.js";
import { Options } from "./options.js";
import { hasPlan } from "./picks.js";
import { Result } from "./result.js";
import { hideProblem, showProblem, track } from "./status.js";
import { askForToken, readToken } from "./token.js";

/** The same request may fare better later. */
const PASSING = ["no_answer", "overloaded", "shutting_down", "body_timeout", "internal"];
const MAKE_PLAN = "Run `terraform plan -out plan.tfplan`, and add plan.tfplan.";
const STRICT_FAILED =
  "The conversion is not exact, so there is no template. The report shows what falls short.";

/** @type {Conversion | undefined} */
let conversion;

const files = new Files(refresh, explain);
const options = new Options(refresh, markStale);
const offers = new Offers(options);
const result = new Result(offers);

/** @returns {import("./client.js").Request} */
const request = () => ({ picks: files.picks, query: options.query(), token: readToken() });

/** @returns {Conversion | undefined} That of the form, if the form has a plan. */
function current() {
  const wanted = hasPlan(files.picks) ? request() : undefined;
  if (wanted && conversion?.isOf(wanted)) return conversion;
  conversion?.stop();
  conversion = wanted && new Conversion(wanted);
  markStale();
  return conversion;
}

/** Makes the page show the form's conversion, or why there is none. */
async function refresh() {
  hideProblem();
  let mine;
  try {
    mine = current();
    if (!mine) {
      result.hide();
      explainMissingPlan();
      return;
    }
    // The report's offers need the options.
    const [model] = await Promise.all([mine.model(), track(() => options.load())]);
    if (mine !== conversion) return;
    result.show(model, mine.request);
    markStale();
    if (model.templates.length > 0) {
      showTemplates(mine);
    } else {
      result.template.clear("There is no template, because strict failed.");
      explainStrict();
    }
  } catch (error) {
    if (mine && mine !== conversion) return;
    result.hide();
    explain(error, refresh);
  }
}

/** @param {Conversion} mine */
async function showTemplates(mine) {
  const format = byId("format").value;
  const isWanted = () => mine === conversion && format === byId("format").value;
  result.template.clear("The template is on its way.");
  try {
    const texts = await track(async () => {
      const read = new Map();
      for (const [path, blob] of await mine.templates(format)) read.set(path, await blob.text());
      return read;
    });
    if (isWanted()) result.template.show(texts);
  } catch (error) {
    if (!isWanted()) return;
    result.template.clear("The template has not arrived.");
    explain(error, refresh);
  }
}

function markStale() {
  result.markUnlessOf(files.picks, options.query());
}

/**
 * Hands over something of the form's conversion. If the form changes first, it starts again.
 * @template Value
 * @param {(conversion: Conversion, format: string) => Promise<Value>} get
 * @param {(value: Value) => void | Promise<void>} use
 */
async function deliver(get, use) {
  const format = byId("format").value;
  const again = () => deliver(get, use);
  let mine;
  try {
    await files.settled;
    const before = conversion;
    mine = current();
    if (mine !== before) refresh();
    if (!mine) return;
    const value = await get(mine, format);
    if (mine === conversion) await use(value);
    else again();
  } catch (error) {
    if (mine && mine !== conversion) again();
    else explain(error, again);
  }
}

/** @type {(conversion: Conversion, format: string) => Promise<{ name: string, blob: Blob }>} */
async function openTemplate(conversion, format) {
  const templates = await conversion.templates(format);
  const path = result.template.pathAmong([...templates.keys()]);
  const name = path.replace(/^stacks\/|nested\/|import\//g, "").replaceAll("/", "-");
  return { name, blob: /** @type {Blob} */ (templates.get(path)) };
}

function downloadReport() {
  deliver(
    (it) => it.report(),
    (blob) => save("report.md", blob),
  );
}

function explainMissingPlan() {
  const loose = files.picks.get("sources");
  if (!loose?.loose) return;
  const detail = `\`${loose.name}\` is configuration, not a plan, and is kept as the sources.`;
  showProblem("hcl_as_plan", `${detail} ${MAKE_PLAN}`);
}

function explainStrict() {
  const report = button("Download report", downloadReport);
  showProblem("strict_failed", STRICT_FAILED, report, offers.button("strict=false"));
}

/** @type {(error: any, retry: () => void) => void} */
function explain(error, retry) {
  const again = button("Try again", () => {
    hideProblem();
    retry();
  });
  if (error.name === "AbortError") {
    showProblem("Cancelled.", "", again);
    again.focus();
  } else if (!(error instanceof Problem)) {
    showProblem("Something went wrong.", error.message, again);
  } else if (error.code === "unauthorized" || error.code === "unsendable_token") {
    showProblem("", askForToken(error));
  } else if (error.code === "strict_failed") {
    explainStrict();
  } else {
    const mends = offers.buttons(error.message);
    showProblem(error.code, error.message, ...mends, PASSING.includes(error.code) && again);
  }
}

byId("request").onsubmit = async (/** @type {Event} */ event) => {
  event.preventDefault();
  await files.settled;
  if (hasPlan(files.picks)) refresh();
  else showProblem("missing_plan", `There is no plan yet. ${MAKE_PLAN}`);
};
byId("cancel").onclick = () => {
  files.stop();
  conversion?.stop();
};
byId("format").onchange = refresh;
byId("download-report").onclick = downloadReport;
byId("download-bundle").onclick = () =>
  deliver(
    (it, format) => it.bundle(format),
    (blob) => save("bundle.zip", blob),
  );
byId("download").onclick = () => deliver(openTemplate, ({ name, blob }) => save(name, blob));
byId("copy").onclick = () =>
  deliver(openTemplate, async ({ blob }) => {
    if (!(await copy(await blob.text()))) {
      showProblem("Not copied.", "The browser did not allow it. Download the template instead.");
      return;
    }
    byId("copy").textContent = "Copied";
    setTimeout(() => (byId("copy").textContent = "Copy"), 1500);
  });

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => result.graph.recolour();
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
  style.colorScheme = isDark ? "light" : "dark";
  result.graph.recolour();
};

const loadOptions = () => options.load().catch((error) => explain(error, loadOptions));
loadOptions();
