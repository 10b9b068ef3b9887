// What plot.cpp writes into the page.

/**
 * @typedef {object} Slope
 * @property {string} level
 * @property {string} label
 * @property {number[]} ridges The intensity at which it meets each flat.
 */

/**
 * @typedef {object} Flat
 * @property {string} name Of its switch.
 * @property {string} label
 * @property {number} gflops
 * @property {boolean} isRoof Otherwise a ceiling.
 */

/**
 * @typedef {object} Roofs
 * @property {'own' | 'other'} side
 * @property {Slope[]} slopes
 * @property {Flat[]} flats Highest first.
 */

/**
 * @typedef {object} Mark
 * @property {string} [level] Missing where no row has traffic.
 * @property {number} intensity
 * @property {string} label
 */

/**
 * @typedef {object} Place
 * @property {number} gflops
 * @property {Mark[]} marks At the level that binds the row, then at the others from DRAM inwards.
 */

/**
 * @typedef {object} Point
 * @property {string} key
 * @property {string} number
 * @property {string} name
 * @property {string} title A longer name.
 * @property {string[]} tip
 * @property {number} seconds
 * @property {string} bound
 * @property {number} [roofGflops] What the row's own roof allows.
 * @property {boolean} isRegion
 * @property {boolean} isGone It has a place only in the old run.
 * @property {boolean} isBeyondAxis
 * @property {Place} place
 * @property {Place} [before]
 */

/**
 * @typedef {object} Scene
 * @property {number[]} intensities The bounds of the axes.
 * @property {number[]} rates
 * @property {string} title Of the axis of intensities.
 * @property {Roofs[]} roofs
 * @property {Point[]} points
 */

/**
 * What one drawing of the plot works with.
 * @typedef {object} Canvas
 * @property {Viewport} view
 * @property {Element} shapes Clipped to the frame.
 * @property {Element} labels Above the shapes.
 * @property {LabelRoom} room
 * @property {(name: string) => boolean} isOn Asks a switch.
 */
