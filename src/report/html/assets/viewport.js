/** A logarithmic axis, of which a part is in view. */
class Scale {
  /** @param {number[]} bounds The least and the greatest value of the whole axis. */
  constructor(bounds) {
    this.least = Math.log10(bounds[0]);
    this.most = Math.log10(bounds[1]);
    this.low = this.least;
    this.high = this.most;
    this.start = 0;  // the pixels of `low` and `high`
    this.end = 1;
  }

  get pixelsPerDecade() {
    return (this.end - this.start) / (this.high - this.low);
  }

  /** @param {number} value */
  pixel(value) {
    return this.start + (Math.log10(value) - this.low) * this.pixelsPerDecade;
  }

  fit() {
    [this.low, this.high] = [this.least, this.most];
  }

  /**
   * @param {number} factor Above 1 to zoom in.
   * @param {number} pixel Stays where it is.
   */
  zoom(factor, pixel) {
    const zoomed = (this.most - this.least) / (this.high - this.low);
    const allowed = clamp(zoomed * factor, 0.5, 200) / zoomed;
    const pivot = this.low + (pixel - this.start) / this.pixelsPerDecade;
    this.low = pivot + (this.low - pivot) / allowed;
    this.high = pivot + (this.high - pivot) / allowed;
    this.shift(0);
  }

  /**
   * Moves the picture, but keeps the middle of the view on the axis.
   * @param {number} pixels
   */
  shift(pixels) {
    const middle = (this.low + this.high) / 2;
    const step = clamp(middle - pixels / this.pixelsPerDecade, this.least, this.most) - middle;
    this.low += step;
    this.high += step;
  }

  /**
   * Grid lines, with labels as closely as they fit.
   * @param {number} labelPixels
   * @returns {{pixel: number, label: string}[]}
   */
  ticks(labelPixels) {
    const room = Math.abs(this.pixelsPerDecade) / labelPixels;
    const ticks = [];
    if (this.high - this.low < 0.6) {
      const roughStep = 10 ** this.high * Math.LN10 / room;
      const decade = 10 ** Math.floor(Math.log10(roughStep));
      const step = decade * ([1, 2, 5].find(multiple => multiple * decade >= roughStep) ?? 10);
      for (let n = Math.ceil(10 ** this.low / step); n * step <= 10 ** this.high; ++n)
        ticks.push({value: n * step, isLabelled: true});
    } else {
      const labelled = room > 14 ? [1, 2, 3, 4, 5, 6, 8] : room > 3.3 ? [1, 2, 5] : [1];
      for (let power = Math.floor(this.low); power <= this.high; ++power) {
        for (let multiple = 1; multiple < 10; ++multiple) {
          const isLabelled = labelled.includes(multiple) && power % Math.ceil(1 / room) === 0;
          ticks.push({value: multiple * 10 ** power, isLabelled});
        }
      }
    }
    return ticks.filter(({value}) => Math.log10(value) >= this.low && Math.log10(value) <= this.high)
        .map(
            ({value, isLabelled}) =>
                ({pixel: this.pixel(value), label: isLabelled ? String(Number(value.toPrecision(6))) : ''}));
  }
}

/** Maps intensities and rates to pixels. */
class Viewport {
  /** @param {Scene} scene */
  constructor(scene) {
    this.x = new Scale(scene.intensities);
    this.y = new Scale(scene.rates);
  }

  /** @returns {Box} */
  get frame() {
    return {left: this.x.start, right: this.x.end, top: this.y.end, bottom: this.y.start};
  }

  set frame({left, top, right, bottom}) {
    [this.x.start, this.x.end, this.y.start, this.y.end] = [left, right, bottom, top];
  }

  /** @returns {Pixel} */
  get middle() {
    return {x: (this.x.start + this.x.end) / 2, y: (this.y.start + this.y.end) / 2};
  }

  /** How far a bandwidth's line goes down the screen for each pixel to the right. */
  get slant() {
    return this.y.pixelsPerDecade / this.x.pixelsPerDecade;
  }

  /**
   * @param {number} intensity
   * @param {number} gflops
   * @returns {Pixel}
   */
  at(intensity, gflops) {
    return {x: this.x.pixel(intensity), y: this.y.pixel(gflops)};
  }

  /** @param {Pixel} pixel */
  shows({x, y}) {
    const {left, top, right, bottom} = this.frame;
    return x >= left && x <= right && y >= top && y <= bottom;
  }

  /**
   * @param {number} factor
   * @param {Pixel} pivot
   */
  zoom(factor, pivot) {
    this.x.zoom(factor, pivot.x);
    this.y.zoom(factor, pivot.y);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  shift(right, down) {
    this.x.shift(right);
    this.y.shift(down);
  }

  fit() {
    this.x.fit();
    this.y.fit();
  }
}
