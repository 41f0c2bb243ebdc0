// Lets Back and Forward retrace what was chosen. A browser writes its history to disk, so that
// holds only a number, and what the number stands for stays in this tab's memory.

/** @typedef {{ address?: string, search: string, filter: string }} View */

export class Trail {
  /** @type {Map<number, View>} */
  #views = new Map();
  #key = 0;
  #read;

  /**
   * @param {() => View} read
   * @param {(view: View) => void} restore
   */
  constructor(read, restore) {
    this.#read = read;
    history.replaceState(this.#newKey(), "");
    addEventListener("popstate", ({ state }) => {
      this.#views.set(this.#key, read());
      this.#key = state;
      // An entry from before a reload stands for nothing.
      restore(this.#views.get(state) ?? { search: "", filter: "" });
    });
  }

  /** Makes what is in view now the place that Back returns to. */
  leave() {
    this.#views.set(this.#key, this.#read());
    history.pushState(this.#newKey(), "");
  }

  /** @returns {number} */
  #newKey() {
    this.#key = Math.random();
    return this.#key;
  }
}
