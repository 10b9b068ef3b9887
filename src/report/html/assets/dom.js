// The page's scripts are joined into one module, in the order that assets.cmake gives. They draw and select;
// every figure and every sentence about the profile comes ready-made from Rafter.

/**
 * @param {string} id
 * @returns {HTMLElement} An element that the page must have.
 */
function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Appends an SVG element.
 * @param {Element} parent
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {string} [text] Never read as markup.
 * @returns {SVGElement}
 */
function draw(parent, name, attributes, text) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, String(value));
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

/** @typedef {{x: number, y: number}} Pixel */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/**
 * @param {Element} parent
 * @param {Pixel} from
 * @param {Pixel} to
 * @param {string} classes
 */
function drawLine(parent, from, to, classes) {
  return draw(parent, 'line', {x1: from.x, y1: from.y, x2: to.x, y2: to.y, class: classes});
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** Keeps labels inside a frame and off each other. */
class LabelRoom {
  /** @param {Box} frame */
  constructor(frame) {
    this.frame = frame;
    /** @type {Box[]} */
    this.taken = [];
  }

  /**
   * Takes the room for one label, if all of it is free.
   * @param {Box[]} boxes
   */
  claim(...boxes) {
    const {left, top, right, bottom} = this.frame;
    /** @param {Box} box */
    const isFree = box => box.left >= left && box.right <= right && box.top >= top && box.bottom <= bottom &&
        !this.taken.some(
            other => box.left < other.right && other.left < box.right && box.top < other.bottom &&
                other.top < box.bottom);
    if (!boxes.every(isFree)) return false;
    this.taken.push(...boxes);
    return true;
  }
}

/**
 * @param {Pixel} centre
 * @param {number} halfSide
 * @returns {Box}
 */
function squareAt({x, y}, halfSide) {
  return {left: x - halfSide, top: y - halfSide, right: x + halfSide, bottom: y + halfSide};
}

/**
 * An estimate, since measuring each label would lay the page out again.
 * @param {string} label
 */
function labelWidth(label) {
  return 6.8 * label.length;
}
