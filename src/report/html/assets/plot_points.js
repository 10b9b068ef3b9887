/**
 * A point as it is drawn now.
 * @typedef {object} Spot
 * @property {Point} point
 * @property {Mark[]} marks Those whose levels are on. The point lies at the first.
 * @property {Pixel} centre
 * @property {number} radius
 */

/**
 * @param {Place} place
 * @param {Canvas['isOn']} isOn
 */
function marksThatAreOn(place, isOn) {
  return place.marks.filter(mark => !mark.level || isOn(mark.level));
}

/**
 * @param {Point[]} points
 * @param {Viewport} view
 * @param {Canvas['isOn']} isOn
 * @returns {Spot[]} The largest first, so that none hides a smaller one.
 */
function spotsOf(points, view, isOn) {
  const longest = Math.max(...points.map(point => point.seconds), Number.MIN_VALUE);
  return points.filter(point => !point.isRegion || isOn('regions'))
      .flatMap(point => {
        const marks = marksThatAreOn(point.place, isOn);
        if (marks.length === 0) return [];
        const radius = 3 + 7 * Math.sqrt(point.seconds / longest);
        return {point, marks, radius, centre: view.at(marks[0].intensity, point.place.gflops)};
      })
      .sort((first, second) => second.radius - first.radius);
}

/**
 * The row at its other levels. Levels that share a place get rings around each other.
 * @param {Canvas} canvas
 * @param {Spot} spot
 */
function drawRings({view, shapes, room}, {marks, centre, radius}) {
  const drawn = [{x: centre.x, radius}];
  for (const mark of marks.slice(1)) {
    const x = view.x.pixel(mark.intensity);
    const ring = {
      x,
      radius:
          Math.max(1.5, ...drawn.filter(other => Math.abs(other.x - x) < 3).map(other => other.radius)) + 2.5
    };
    drawn.push(ring);
    drawLine(shapes, centre, {x, y: centre.y}, 'tie');
    room.taken.push(
        {left: Math.min(x, centre.x), right: Math.max(x, centre.x), top: centre.y, bottom: centre.y + 1});
    draw(shapes, 'circle', {cx: x, cy: centre.y, r: ring.radius, class: `ring ${mark.level}`});
    room.taken.push(squareAt({x, y: centre.y}, Math.min(ring.radius, radius + 2)));
  }
}

/**
 * The roof for the row's own threads and mix of reads and writes, which may lie under the drawn one.
 * @param {Canvas} canvas
 * @param {Spot} spot
 */
function drawOwnRoof({view, shapes}, {point, marks, centre}) {
  if (point.roofGflops === undefined || marks[0] !== point.place.marks[0]) return;
  const {x} = centre;
  const y = view.y.pixel(point.roofGflops);
  const drop = point.bound === 'compute' ? 0 : 22 * view.slant;
  drawLine(shapes, centre, {x, y}, `gap ${point.bound}`);
  drawLine(shapes, {x: x - 22, y: y - drop}, {x: x + 22, y: y + drop}, `own-roof ${point.bound}`);
}

/**
 * From where the row was before.
 * @param {Canvas} canvas
 * @param {Spot} spot
 * @param {string} state
 */
function drawArrow({view, shapes, isOn}, {point, centre, radius}, state) {
  const mark = point.before && marksThatAreOn(point.before, isOn)[0];
  if (!point.before || !mark) return;
  const from = view.at(mark.intensity, point.before.gflops);
  const arrow = draw(shapes, 'g', {class: `arrow ${state}`});
  draw(arrow, 'circle', {cx: from.x, cy: from.y, r: 4});
  const length = Math.hypot(centre.x - from.x, centre.y - from.y) - radius - 2;
  if (length < 10) return;
  const degrees = Math.atan2(centre.y - from.y, centre.x - from.x) * 180 / Math.PI;
  draw(arrow, 'path', {
    transform: `translate(${from.x} ${from.y}) rotate(${degrees})`,
    d: `M4 0H${length}m-8 -4l8 4l-8 4`,
  });
}

/**
 * @param {Canvas} canvas
 * @param {Spot} spot
 * @param {string} state
 */
function drawSpot({shapes}, {point, centre: {x, y}, radius}, state) {
  const common = {
    'class': `point ${point.bound} ${point.isGone ? 'gone' : ''} ${state}`,
    'data-key': point.key
  };
  const reach = 1.3 * radius;
  if (point.isRegion) {
    draw(
        shapes, 'path',
        {...common, d: `M${x} ${y - reach}L${x + reach} ${y}L${x} ${y + reach}L${x - reach} ${y}z`});
  } else {
    draw(shapes, 'circle', {...common, cx: x, cy: y, r: radius});
  }
}

/**
 * The number and the name where there is room, else the number, else nothing.
 * @param {Canvas} canvas
 * @param {Spot} spot
 * @param {boolean} isPicked It gets its label even in a crowd.
 */
function labelSpot({view, labels, room}, {point, centre: {x, y}, radius}, isPicked) {
  const end = point.isBeyondAxis ? ' →' : '';
  const whole = `${point.number} ${point.name}${end}`;
  const gap = radius + 6;
  /** @type {(label: string, within: LabelRoom) => boolean} */
  const place = (label, within) => {
    const width = labelWidth(label) * (isPicked ? 1.1 : 1);
    const sides = [
      {left: x + gap, top: y - 7, anchor: 'start'},
      {left: x - gap - width, top: y - 7, anchor: 'end'},
      {left: x + gap - 4, top: y + 6, anchor: 'start'},
      {left: x - width / 2, top: y + gap - 3, anchor: 'middle'},
      {left: x - width / 2, top: y - gap - 11, anchor: 'middle'},
    ];
    const side =
        sides.find(({left, top}) => within.claim({left, top, right: left + width, bottom: top + 14}));
    if (!side) return false;
    if (within !== room) room.taken.push(...within.taken);
    const offset = {start: 0, middle: width / 2, end: width}[side.anchor] ?? 0;
    draw(
        labels, 'text', {
          'x': side.left + offset,
          'y': side.top + 11,
          'text-anchor': side.anchor,
          'class': isPicked ? 'picked' : ''
        },
        label);
    return true;
  };
  if (!place(whole, room) && !(isPicked && place(whole, new LabelRoom(view.frame))))
    place(point.number + end, room);
}

/**
 * @param {Canvas} canvas
 * @param {Spot[]} spots
 * @param {Choice} choice
 * @returns {(() => void)[]} What labels the largest points, once the roofs have their labels.
 */
function drawSpots(canvas, spots, choice) {
  const {view, room, isOn} = canvas;
  /** @param {Spot} spot */
  const stateOf = ({point: {key}}) => key === choice.chosen ? 'chosen' :
      key === choice.hovered                                ? 'hovered' :
      choice.filteredOut.has(key)                           ? 'dimmed' :
                                                              '';
  const picked = spots.filter(spot => ['chosen', 'hovered'].includes(stateOf(spot)));
  const plain = spots.filter(spot => stateOf(spot) === '');
  for (const spot of spots) drawArrow(canvas, spot, stateOf(spot));
  for (const spot of isOn('rings') ? [...plain, ...picked] : picked) drawRings(canvas, spot);
  for (const spot of picked) drawOwnRoof(canvas, spot);
  for (const spot of [...spots.filter(spot => !picked.includes(spot)), ...picked])
    drawSpot(canvas, spot, stateOf(spot));

  /** @param {Spot} spot */
  const isInView = spot => view.shows(spot.centre);
  room.taken.push(...[...picked, ...plain].filter(isInView).map(spot => squareAt(spot.centre, spot.radius)));
  const chosen = picked.find(spot => stateOf(spot) === 'chosen');
  if (chosen && isInView(chosen)) labelSpot(canvas, chosen, true);
  const mostLabels = 10;
  return spots.filter(spot => isInView(spot) && ['', 'hovered'].includes(stateOf(spot)))
      .slice(0, mostLabels)
      .map(spot => () => labelSpot(canvas, spot, false));
}
