/** The roofline. It is drawn anew after every change, which takes milliseconds. */
class Plot {
  /**
   * @param {Scene} scene
   * @param {Choice} choice
   */
  constructor(scene, choice) {
    this.scene = scene;
    this.choice = choice;
    this.svg = byId('plot');
    this.view = new Viewport(scene);
    /** @type {Spot[]} */
    this.spots = [];

    this.listenToButtons();
    this.listenToKeys();
    this.listenToPointer();
    choice.listeners.push(isNewlyChosen => {
      if (isNewlyChosen) this.revealChosen();
      this.redraw();
    });
    new ResizeObserver(() => this.redraw()).observe(this.svg);
    this.redraw();
  }

  redraw() {
    const {svg, view, scene} = this;
    const {width, height} = svg.getBoundingClientRect();
    view.frame = {left: 54, top: 4, right: Math.max(width - 4, 100), bottom: Math.max(height - 42, 100)};
    const {left, top, right, bottom} = view.frame;
    // A level without a roof has no switch, and its points stay.
    const switchedOff = new Set(
        Array.from(byId('switches').querySelectorAll('input'), input => input.checked ? '' : input.name));

    svg.replaceChildren();
    drawAxes(svg, view, scene.title);
    draw(
        draw(svg, 'clipPath', {id: 'frame'}), 'rect',
        {x: left, y: top, width: right - left, height: bottom - top});
    /** @type {Canvas} */
    const canvas = {
      view,
      shapes: draw(svg, 'g', {'clip-path': 'url(#frame)'}),
      labels: draw(svg, 'g', {class: 'labels'}),
      room: new LabelRoom(view.frame),
      isOn: name => !switchedOff.has(name),
    };
    this.spots = spotsOf(scene.points, view, canvas.isOn);
    const labellers = [
      ...scene.roofs.flatMap(roofs => drawRoofs(canvas, roofs)), ...drawSpots(canvas, this.spots, this.choice)
    ];
    for (const label of labellers) label();
    this.showTip();
  }

  /** @param {string} key */
  spotOf(key) {
    return this.spots.find(spot => spot.point.key === key);
  }

  /** @param {Pixel} pixel */
  keyNear({x, y}) {
    let nearest = {key: '', distance: Infinity};
    for (const {point: {key}, centre, radius} of this.spots) {
      const distance = Math.hypot(centre.x - x, centre.y - y);
      const isWithinReach =
          distance < radius + 8 && this.view.shows(centre) && !this.choice.filteredOut.has(key);
      if (isWithinReach && distance < nearest.distance) nearest = {key, distance};
    }
    return nearest.key;
  }

  revealChosen() {
    const {view} = this;
    const centre = this.spotOf(this.choice.chosen)?.centre;
    if (centre && !view.shows(centre)) view.shift(view.middle.x - centre.x, view.middle.y - centre.y);
  }

  showTip() {
    const tip = byId('tip');
    const spot = this.spotOf(this.choice.hovered);
    tip.hidden = !spot || !this.view.shows(spot.centre);
    if (!spot || tip.hidden) return;
    const {point, marks, centre} = spot;
    const lines = [`${point.number} ${point.title}`, ...point.tip, ...marks.map(mark => mark.label)];
    tip.replaceChildren(
        ...lines.map(line => Object.assign(document.createElement('div'), {textContent: line})));
    const {right, bottom} = this.view.frame;
    const isRoomBelow = centre.y + 16 + tip.offsetHeight < bottom + 40;
    tip.style.left = `${clamp(centre.x + 12, 0, right - tip.offsetWidth)}px`;
    tip.style.top = `${isRoomBelow ? centre.y + 16 : centre.y - 16 - tip.offsetHeight}px`;
  }

  /**
   * @param {number} factor
   * @param {Pixel} [pivot] By default the chosen point, so that it stays in view.
   */
  zoom(factor, pivot) {
    const chosen = this.spotOf(this.choice.chosen)?.centre;
    this.view.zoom(factor, pivot ?? (chosen && this.view.shows(chosen) ? chosen : this.view.middle));
    this.redraw();
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  shift(right, down) {
    this.view.shift(right, down);
    this.redraw();
  }

  fit() {
    this.view.fit();
    this.redraw();
  }

  listenToButtons() {
    byId('switches').addEventListener('change', () => this.redraw());
    byId('zoom-in').addEventListener('click', () => this.zoom(1.5));
    byId('zoom-out').addEventListener('click', () => this.zoom(1 / 1.5));
    byId('zoom-fit').addEventListener('click', () => this.fit());
  }

  listenToKeys() {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      '+': () => this.zoom(1.5),
      '=': () => this.zoom(1.5),
      '-': () => this.zoom(1 / 1.5),
      '0': () => this.fit(),
      'ArrowLeft': () => this.shift(60, 0),
      'ArrowRight': () => this.shift(-60, 0),
      'ArrowUp': () => this.shift(0, 60),
      'ArrowDown': () => this.shift(0, -60),
    };
    this.svg.addEventListener('keydown', event => {
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
  }

  listenToPointer() {
    const {svg, choice} = this;
    /** @param {MouseEvent} event */
    const pixelOf = event => {
      const {left, top} = svg.getBoundingClientRect();
      return {x: event.clientX - left, y: event.clientY - top};
    };
    /** @type {{last: Pixel, hasMoved: boolean} | undefined} */
    let drag;
    svg.addEventListener('pointerdown', event => {
      if (event.button !== 0) return;
      drag = {last: pixelOf(event), hasMoved: false};
      svg.setPointerCapture(event.pointerId);
    });
    svg.addEventListener('pointermove', event => {
      const pixel = pixelOf(event);
      if (!drag) return choice.hover(this.keyNear(pixel));
      const [right, down] = [pixel.x - drag.last.x, pixel.y - drag.last.y];
      if (!drag.hasMoved && Math.hypot(right, down) < 4) return;
      drag = {last: pixel, hasMoved: true};
      this.shift(right, down);
    });
    svg.addEventListener('pointerup', event => {
      const key = drag && !drag.hasMoved && this.keyNear(pixelOf(event));
      if (key) choice.choose(key);
    });
    svg.addEventListener('lostpointercapture', () => drag = undefined);
    svg.addEventListener('pointerleave', () => choice.hover(''));
    svg.addEventListener('dblclick', event => this.zoom(event.shiftKey ? 1 / 2 : 2, pixelOf(event)));
    // The wheel alone scrolls the page. A pinch on a touchpad arrives as Ctrl and the wheel.
    svg.addEventListener('wheel', event => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 100), pixelOf(event));
    }, {passive: false});
  }
}
