/** Which rows the reader has picked out, by their keys. The plot, the table and the details follow it. */
class Choice {
  constructor() {
    this.chosen = '';
    this.hovered = '';
    /** @type {Set<string>} */
    this.filteredOut = new Set();
    /** @type {((isNewlyChosen: boolean) => void)[]} */
    this.listeners = [];
  }

  /** @param {string} key */
  choose(key) {
    this.chosen = key;
    this.announce(true);
  }

  /** @param {string} key Empty for none. */
  hover(key) {
    if (key === this.hovered) return;
    this.hovered = key;
    this.announce(false);
  }

  /** @param {string[]} keys */
  filterOut(keys) {
    this.filteredOut = new Set(keys);
    this.announce(false);
  }

  /** @param {boolean} isNewlyChosen */
  announce(isNewlyChosen) {
    for (const listener of this.listeners) listener(isNewlyChosen);
  }
}
