// One click for an option that a message names.
//
// The service spells every such option as `name=value` in backticks: in a skip, a loss, a warning
// or a refusal. Only what the OpenAPI document allows is offered, and only if it changes something.

import { button, element, prose } from "./dom.js";

export class Offers {
  #options;

  /** @param {import("./options.js").Options} options */
  constructor(options) {
    this.#options = options;
  }

  /**
   * @param {string} detail
   * @returns {string[]} Each as `name=value`.
   */
  namedIn(detail) {
    const matches = [...detail.matchAll(/`([a-z_]+)=([\w-]+)`/g)];
    const possible = matches.filter(([, name, value]) => this.#options.canChange(name, value));
    return [...new Set(possible.map(([, name, value]) => `${name}=${value}`))];
  }

  /** @type {(setting: string) => HTMLButtonElement} */
  button(setting) {
    const [name, value] = setting.split("=");
    let text = `Use ${setting}`;
    if (value === "true") text = `Turn on ${name}`;
    if (value === "false") text = `Turn off ${name}`;
    return button(text, () => this.#options.set(name, value), "offer");
  }

  /** @type {(detail: string) => HTMLButtonElement[]} */
  buttons(detail) {
    return this.namedIn(detail).map((setting) => this.button(setting));
  }

  /**
   * The message as a paragraph that ends with its buttons.
   * @type {(detail: string) => HTMLElement}
   */
  paragraph(detail) {
    return element("p", {}, ...prose(detail), " ", ...this.buttons(detail));
  }
}
