// What the panes can ask of the page, and the link to a resource that they share.

import { dot, element } from "./dom.js";
import { colourOf } from "./groups.js";

/**
 * @typedef {object} Actions
 * @property {(resource?: import("./model.js").Resource) => void} choose With none, the overview.
 * @property {(key: string) => void} filter Lists the resources of a group.
 * @property {(logicalId: string) => void} mark Shows a resource in its template.
 * @property {import("./offers.js").Offers} offers
 */

/** @type {(resource: import("./model.js").Resource, actions: Actions) => HTMLElement} */
export function linkTo(resource, { choose }) {
  const attributes = { type: "button", class: "link", click: () => choose(resource) };
  return element("button", attributes, dot(colourOf(resource)), resource.address);
}
