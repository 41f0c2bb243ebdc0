// Calls the service. What goes wrong is thrown as a Problem.

/**
 * @typedef {object} Request The form at one moment.
 * @property {Map<string, import("./picks.js").Pick>} picks By the part that each is sent as.
 * @property {string[][]} query The options that are not at their defaults.
 * @property {string} token
 */

/** @typedef {(text: string, fraction?: number) => void} Progress */

export class Problem extends Error {
  /** @param {{ code: string, detail: string, report?: any }} problem */
  constructor({ code, detail, report }) {
    super(detail);
    this.code = code;
    this.report = report;
  }
}

/**
 * It uses XMLHttpRequest, because fetch does not tell how an upload is going.
 * @param {Request} request
 * @param {Record<string, string>} options These take the place of the request's.
 * @param {AbortSignal} signal
 * @param {Progress} progress
 * @returns {Promise<Blob>}
 */
export async function convert({ picks, query, token }, options, signal, progress) {
  signal.throwIfAborted();
  const body = new FormData();
  for (const [part, { blob }] of picks) body.append(part, blob);
  const search = new URLSearchParams(query);
  for (const [name, value] of Object.entries(options)) search.set(name, value);

  const call = new XMLHttpRequest();
  call.open("POST", `v1/convert?${search}`);
  call.responseType = "blob";
  if (token) call.setRequestHeader("Authorization", `Bearer ${token}`);
  call.upload.onprogress = ({ loaded, total }) => progress("Sending", loaded / total);
  call.upload.onload = () => progress("Converting");
  call.onprogress = () => progress("Receiving");
  signal.addEventListener("abort", () => call.abort());
  progress("Sending");
  await new Promise((resolve) => {
    call.onloadend = resolve;
    call.send(body);
  });
  signal.throwIfAborted();

  if (call.status === 200) return call.response;
  if (call.status === 0) throw await whyCutOff(token, signal);
  if (call.response?.type.startsWith("application/problem+json")) {
    throw new Problem(JSON.parse(await call.response.text()));
  }
  throw fromProxy(call.status);
}

/**
 * One of the service's own files.
 * @param {string} path
 * @returns {Promise<Blob>}
 */
export async function load(path) {
  const fail = () => Promise.reject(unreachable());
  const response = await fetch(path).catch(fail);
  if (!response.ok) throw fromProxy(response.status);
  return response.blob().catch(fail);
}

/**
 * The service refuses some requests before it reads them, and a browser that is still sending then
 * sees only a broken connection. A request with no body tells the causes apart.
 * @param {string} token
 * @param {AbortSignal} signal
 * @returns {Promise<Problem>}
 */
async function whyCutOff(token, signal) {
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const response = await fetch("v1/resource-types", { method: "HEAD", headers, signal }).catch(
    () => undefined,
  );
  signal.throwIfAborted();
  if (!response) return unreachable();
  if (response.status === 401) return new Problem({ code: "unauthorized", detail: "" });
  const detail = "The connection broke. The service may be busy, or the files too large for it.";
  return new Problem({ code: "no_answer", detail });
}

/** @returns {Problem} */
function unreachable() {
  return new Problem({ code: "no_answer", detail: "The service cannot be reached." });
}

/** @type {(status: number) => Problem} */
function fromProxy(status) {
  const cause = status === 413 ? " The files are too large for it." : "";
  return new Problem({ code: "no_answer", detail: `A proxy answered ${status}.${cause}` });
}
