// The token, which is asked for only when the service wants one, and lives only in its field.

import { Problem } from "./client.js";
import { byId } from "./dom.js";

const QUOTED = /^["'`‘’‚“”„«»](.*)["'`‘’“”«»]$/s;
const HEADER = /^(?:authorization\s*:\s*)?bearer\s+/i;
const INVISIBLE = /[\u00ad\u200b-\u200f\u2060\ufeff]/g;

/**
 * The token, without what a header, a document or a chat put around it.
 * @returns {string}
 */
export function readToken() {
  const unquoted = (/** @type {string} */ text) => text.trim().replace(QUOTED, "$1").trim();
  const token = unquoted(unquoted(byId("token").value.replace(INVISIBLE, "")).replace(HEADER, ""));
  if (/[^ -~]/.test(token)) {
    const detail =
      "The token has a character that is not ASCII, such as a long dash or a curly quote, and " +
      "cannot be sent. Copy it again from where it was made.";
    throw new Problem({ code: "unsendable_token", detail });
  }
  return token;
}

/**
 * @param {Problem} problem
 * @returns {string} What to tell the person.
 */
export function askForToken(problem) {
  const field = byId("token");
  byId("token-row").hidden = false;
  field.focus();
  field.select();
  if (problem.code !== "unauthorized") return problem.message;
  if (field.value.trim()) return "The service did not accept this token. Check that it is whole.";
  return "This service needs a token. Get one from whoever runs it, and paste it above.";
}
