/**
 * @param {Element} svg
 * @param {Viewport} view
 * @param {string} title
 */
function drawAxes(svg, view, title) {
  const {left, top, right, bottom} = view.frame;
  const axes = draw(svg, 'g', {class: 'axes'});
  for (const {pixel: x, label} of view.x.ticks(46)) {
    drawLine(axes, {x, y: top}, {x, y: bottom}, label ? 'grid' : 'fine-grid');
    if (label) draw(axes, 'text', {x, y: bottom + 16, class: 'tick-x'}, label);
  }
  for (const {pixel: y, label} of view.y.ticks(24)) {
    drawLine(axes, {x: left, y}, {x: right, y}, label ? 'grid' : 'fine-grid');
    if (label) draw(axes, 'text', {x: left - 6, y: y + 4, class: 'tick-y'}, label);
  }
  draw(axes, 'rect', {x: left, y: top, width: right - left, height: bottom - top, class: 'frame'});
  const fits = labelWidth(title) < right - left;
  draw(axes, 'text', {x: view.middle.x, y: bottom + 35, class: 'title'}, fits ? title : 'FLOP/B');
  draw(axes, 'text', {transform: `translate(12 ${view.middle.y}) rotate(-90)`, class: 'title'}, 'GFLOP/s');
}

/**
 * Near the upper end, where few points lie.
 * @param {Canvas} canvas
 * @param {Slope} slope
 * @param {Pixel} end
 * @param {number} lift From the line to the label; above it if positive.
 */
function labelSlope({view, labels, room}, slope, end, lift) {
  const angle = Math.atan(view.slant);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const width = 1.1 * labelWidth(slope.label);
  const firstInView = Math.max(0, (end.x - view.frame.right) / cos, (end.y - view.frame.top) / sin);
  for (let back = firstInView + width + 24; end.x - back * cos > view.frame.left; back += 12) {
    /** @param {number} along */
    const at = along =>
        ({x: end.x + (along - back) * cos + lift * sin, y: end.y + (along - back) * sin - lift * cos});
    const boxes = Array.from({length: Math.ceil(width / 8)}, (_, i) => squareAt(at(8 * i), 6));
    if (!room.claim(...boxes)) continue;
    const transform = `translate(${at(0).x} ${at(0).y}) rotate(${angle * 180 / Math.PI})`;
    draw(labels, 'text', {transform, y: 4, class: `slope-label ${slope.level}`}, slope.label);
    return;
  }
}

/**
 * At the right, above its line or else below it.
 * @param {Canvas} canvas
 * @param {Flat} flat
 * @param {Pixel} start
 */
function labelFlat({view, labels, room}, flat, start) {
  const width = labelWidth(flat.label) * (flat.isRoof ? 1.1 : 1);
  for (let right = view.frame.right - 6; right - width / 2 > Math.max(start.x, view.frame.left);
       right -= 24) {
    for (const top of [start.y - 15, start.y + 1]) {
      if (!room.claim({left: right - width, right, top, bottom: top + 13})) continue;
      draw(
          labels, 'text', {x: right, y: top + 11, class: `flat-label ${flat.isRoof ? 'roof' : 'ceiling'}`},
          flat.label);
      return;
    }
  }
}

/**
 * A slope rises to the highest flat that is on, and a flat starts at the highest slope that is on.
 * @param {Canvas} canvas
 * @param {Roofs} roofs
 * @returns {(() => void)[]} What labels the lines, once the points have claimed their room.
 */
function drawRoofs(canvas, {side, slopes, flats}) {
  const {view, shapes, isOn} = canvas;
  const {left, right} = view.frame;
  const shownSlopes = slopes.filter(slope => isOn(slope.level));
  const highest = flats.findIndex(flat => isOn(flat.name));
  /** @type {(() => void)[]} */
  const labellers = [];
  flats.forEach((flat, i) => {
    if (!isOn(flat.name)) return;
    const y = view.y.pixel(flat.gflops);
    const x =
        shownSlopes.length ? view.x.pixel(Math.min(...shownSlopes.map(slope => slope.ridges[i]))) : left;
    drawLine(
        shapes, {x: clamp(x, left, right), y}, {x: right, y},
        `flat ${side} ${flat.isRoof ? 'roof' : 'ceiling'}`);
    labellers.push(() => labelFlat(canvas, flat, {x, y}));
  });
  for (const slope of shownSlopes) {
    const ridge = view.at(slope.ridges[Math.max(highest, 0)], flats[Math.max(highest, 0)].gflops);
    /** @param {number} x */
    const at = x => ({x, y: ridge.y + (x - ridge.x) * view.slant});
    const end = at(highest < 0 ? right : clamp(ridge.x, left, right));
    drawLine(shapes, at(left), end, `slope ${side} ${slope.level}`);
    const gapsAbove = shownSlopes.map(
        other => (view.x.pixel(other.ridges[0]) - view.x.pixel(slope.ridges[0])) *
            Math.sin(Math.atan(view.slant)));
    const [above, below] =
        [1, -1].map(sign => Math.min(...gapsAbove.map(gap => sign * gap).filter(gap => gap > 0)));
    labellers.push(() => labelSlope(canvas, slope, end, above < 18 && below > above ? -10 : 9));
  }
  return labellers;
}
