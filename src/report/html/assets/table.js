/** @param {HTMLElement} row */
function keyOf(row) {
  return row.dataset.key ?? '';
}

/** The table of rows. It is one stop for Tab, and the arrow keys choose within it. */
class RowTable {
  /**
   * @param {HTMLTableElement} table
   * @param {Choice} choice
   */
  constructor(table, choice) {
    this.choice = choice;
    this.body = table.tBodies[0];
    this.headings = Array.from(table.rows[0].cells);
    this.scroller = /** @type {HTMLElement} */ (table.parentElement);
    this.rows = Array.from(this.body.rows);

    for (const heading of this.headings) heading.addEventListener('click', () => this.sortBy(heading));
    for (const row of this.rows) {
      row.addEventListener('click', () => choice.choose(keyOf(row)));
      row.addEventListener('pointermove', () => choice.hover(keyOf(row)));
    }
    this.body.addEventListener('pointerleave', () => choice.hover(''));
    this.body.addEventListener('keydown', event => this.step(event));
    const filter = /** @type {HTMLInputElement} */ (byId('filter'));
    filter.addEventListener('input', () => this.filter(filter.value));
    choice.listeners.push(isNewlyChosen => this.follow(isNewlyChosen));
  }

  get shownRows() {
    return Array.from(this.body.rows).filter(row => !row.hidden);
  }

  /** @param {boolean} isNewlyChosen */
  follow(isNewlyChosen) {
    const {chosen, hovered, filteredOut} = this.choice;
    for (const row of this.rows) {
      const key = keyOf(row);
      row.hidden = filteredOut.has(key);
      row.tabIndex = -1;
      row.setAttribute('aria-selected', String(key === chosen));
      row.classList.toggle('hovered', key === hovered);
    }
    const rows = this.shownRows;
    const chosenRow = rows.find(row => keyOf(row) === chosen);
    if (rows.length > 0) (chosenRow ?? rows[0]).tabIndex = 0;
    if (isNewlyChosen && chosenRow) this.scrollTo(chosenRow);
  }

  /**
   * Scrolls the table alone: the page must not jump under a click on the plot.
   * @param {HTMLElement} row
   */
  scrollTo(row) {
    const {scroller} = this;
    const least = row.offsetTop + row.offsetHeight - scroller.clientHeight;
    scroller.scrollTop = clamp(scroller.scrollTop, least, row.offsetTop - this.headings[0].offsetHeight);
  }

  /** @param {KeyboardEvent} event */
  step(event) {
    /** @type {Record<string, number | undefined>} */
    const steps = {
      'ArrowDown': 1,
      'ArrowUp': -1,
      'PageDown': 8,
      'PageUp': -8,
      'End': Infinity,
      'Home': -Infinity,
      'Enter': 0,
      ' ': 0
    };
    const step = steps[event.key];
    if (step === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const rows = this.shownRows;
    const row = rows[clamp(rows.findIndex(each => each === event.target) + step, 0, rows.length - 1)];
    this.choice.choose(keyOf(row));
    row.focus();
  }

  /**
   * Figures sort from the greatest, words from A, and a second click turns the order round.
   * @param {HTMLTableCellElement} heading
   */
  sortBy(heading) {
    const order = heading.getAttribute('aria-sort');
    const ascends = order ? order === 'descending' : !heading.classList.contains('number');
    for (const other of this.headings) other.removeAttribute('aria-sort');
    heading.setAttribute('aria-sort', ascends ? 'ascending' : 'descending');

    const sign = ascends ? 1 : -1;
    const isText = heading.classList.contains('text');
    const collator = new Intl.Collator('en', {numeric: true});
    /** @type {(first: HTMLElement, second: HTMLElement) => number} */
    const compare = (first, second) => {
      if (isText) return sign * collator.compare(first.textContent ?? '', second.textContent ?? '');
      const [a, b] = [first.dataset.value, second.dataset.value];
      if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
      return sign * (Number(a) - Number(b));
    };
    const column = heading.cellIndex;
    this.body.append(
        ...[...this.rows].sort((first, second) => compare(first.cells[column], second.cells[column])));
    this.scroller.scrollTop = 0;
  }

  /** @param {string} query Every word of it must be in the row. */
  filter(query) {
    const words = query.toLowerCase().split(/\s+/);
    const others =
        this.rows.filter(row => !words.every(word => row.textContent?.toLowerCase().includes(word)));
    this.choice.filterOut(others.map(keyOf));
    byId('matches').textContent = query ? `${this.rows.length - others.length} of ${this.rows.length}` : '';
  }
}
