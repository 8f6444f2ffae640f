// Draws tracks. Where a column of pixels spans several stretches, each gets its share of the height,
// so nothing drops out when zoomed out.
import { h, textureOf } from './dom.js';
import { linearTicks } from './plot.js';
import { forStretches, tracks, shades, spanOfWait, stops } from './timeline_model.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./timeline_model.js').Span} Span */

/**
 * @typedef {object} Scene
 * @property {Span} zoom
 * @property {boolean} withTracks or only their sum
 * @property {Row[]} waits to be linked to their causes
 * @property {string} only the name of the one shade that is not dimmed, or ''
 */

export const GUTTER = 96;
const AXIS_HEIGHT = 24;
const COLUMN_WIDTH = 3;

/** @param {Scene} scene */
export function layoutOf({ withTracks }) {
	const number = withTracks ? tracks().length : 0;
	const sumHeight = number === 1 ? 0 : 72;
	const pitch = Math.floor(Math.min(Math.max(420 / number, 5), number === 1 ? 120 : 64));
	const top = AXIS_HEIGHT + sumHeight + (sumHeight && number ? 16 : 0);
	return { sumHeight, pitch, top, gap: pitch >= 30 ? 10 : pitch >= 12 ? 2 : 1, height: top + number * pitch };
}

/** @param {string} name */
function cssColour(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} colour
 */
function fillOf(pen, colour) {
	const swatch = h('canvas', { width: 6, height: 6 });
	const brush = swatch.getContext('2d');
	if (!textureOf(colour) || !brush) return cssColour(colour);
	brush.fillStyle = cssColour(colour);
	brush.fillRect(0, 0, 6, 6);
	brush.fillStyle = cssColour('hatch');
	if (textureOf(colour) === 'hatched') for (let i = 0; i < 6; i++) brush.fillRect(i, 5 - i, 1, 1);
	else for (const corner of [0, 3]) brush.fillRect(corner, corner, 2, 2);
	return pen.createPattern(swatch, 'repeat') ?? '';
}

/**
 * For each column and shade, the part of the column's time.
 * @param {import('./timeline_model.js').Track} track
 * @param {Span} zoom
 * @param {number} columns
 */
function sharesOfColumns(track, zoom, columns) {
	const { all, ofStack } = shades();
	const shares = new Float32Array(columns * all.length);
	const scale = columns / (zoom[1] - zoom[0]);
	forStretches(track, zoom, (stack, from, to) => {
		const [left, right] = [(from - zoom[0]) * scale, (to - zoom[0]) * scale];
		for (let column = Math.floor(left); column < right && column < columns; column++)
			shares[column * all.length + ofStack[stack]] += Math.min(right, column + 1) - Math.max(left, column);
	});
	return shares;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{fill: string | CanvasPattern, alpha: number}[]} looks of the shades
 * @param {Float32Array} shares
 * @param {number} top
 * @param {number} height
 */
function drawBand(pen, looks, shares, top, height) {
	const columns = shares.length / looks.length;
	const floors = new Float32Array(columns);
	looks.forEach(({ fill, alpha }, shade) => {
		pen.fillStyle = fill;
		pen.globalAlpha = alpha;
		// Neighbours that look the same are one rectangle.
		let [first, low, high] = [0, 0, 0];
		for (let column = 0; column <= columns; column++) {
			const isEnd = column === columns;
			const from = isEnd ? -1 : Math.round(floors[column] * height);
			const to = isEnd ? -1 : Math.round((floors[column] += shares[column * looks.length + shade]) * height);
			if (from === low && to === high) continue;
			if (high > low) pen.fillRect(GUTTER + first * COLUMN_WIDTH, top + height - high, (column - first) * COLUMN_WIDTH, high - low);
			[first, low, high] = [column, from, to];
		}
	});
	pen.globalAlpha = 1;
}

/**
 * A frame around the wait, and an arrow to its end from the track that was late.
 * @param {CanvasRenderingContext2D} pen
 * @param {Row} wait
 * @param {(time: number) => number} x
 * @param {ReturnType<typeof layoutOf>} layout
 */
function drawWait(pen, wait, x, { top, pitch, gap }) {
	const [left, right] = spanOfWait(wait).map(x);
	const middle = (/** @type {number} */ track) => top + track * pitch + (pitch - gap) / 2;
	const frame = new Path2D();
	const head = new Path2D();
	frame.rect(left, top + wait.track * pitch, Math.max(right - left, 1), pitch - gap);
	if (wait.late_track >= 0 && wait.late_track !== wait.track) {
		const side = Math.sign(wait.late_track - wait.track);
		const [at, tip] = [(left + right) / 2, middle(wait.track) + (side * (pitch - gap)) / 2];
		frame.moveTo(at, middle(wait.late_track));
		frame.lineTo(at, tip);
		head.arc(at, middle(wait.late_track), 2.5, 0, 2 * Math.PI);
		head.moveTo(at, tip);
		head.lineTo(at - 4, tip + 7 * side);
		head.lineTo(at + 4, tip + 7 * side);
	}
	for (const [colour, width] of /** @type {const} */ ([['card', 3], ['text', 1.25]])) {
		pen.strokeStyle = pen.fillStyle = cssColour(colour);
		pen.lineWidth = width;
		pen.stroke(frame);
		pen.fill(head);
	}
}

/**
 * A bar where a process stopped. Its words stand after it, or else before.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} words
 * @param {number} at
 * @param {number} top
 * @param {number} height
 */
function drawStop(pen, words, at, top, height) {
	const length = pen.measureText(words).width + 12;
	const left = at + length <= pen.canvas.clientWidth ? at : Math.max(at - 4 - length, GUTTER);
	pen.fillStyle = cssColour('stop');
	pen.fillRect(at - 4, top, 4, height);
	if (height < 16) return;
	pen.fillRect(left, top + height / 2 - 8, length, 16);
	pen.fillStyle = cssColour('card');
	pen.fillText(words, left + 6, top + height / 2);
}

/**
 * The width that the zoomed span takes on a canvas.
 * @param {HTMLElement} canvas
 */
export function drawnWidth(canvas) {
	return Math.max(1, Math.floor((canvas.clientWidth - GUTTER) / COLUMN_WIDTH)) * COLUMN_WIDTH;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
export function drawTimeline(canvas, scene) {
	const { zoom, only } = scene;
	const layout = layoutOf(scene);
	const width = drawnWidth(canvas);
	const density = Math.ceil(devicePixelRatio);
	canvas.width = canvas.clientWidth * density;
	canvas.height = layout.height * density;
	const pen = canvas.getContext('2d');
	if (!pen || !shades().all.length) return;
	pen.scale(density, density);
	const x = (/** @type {number} */ time) => GUTTER + ((time - zoom[0]) / (zoom[1] - zoom[0])) * width;
	const looks = shades().all.map(({ name, colour }) => ({ fill: fillOf(pen, colour), alpha: only && only !== name ? 0.15 : 1 }));
	const sums = new Float32Array((width / COLUMN_WIDTH) * looks.length);
	tracks().forEach((track, index) => {
		const shares = sharesOfColumns(track, zoom, width / COLUMN_WIDTH);
		for (let i = 0; i < shares.length; i++) sums[i] += shares[i] / tracks().length;
		if (scene.withTracks) drawBand(pen, looks, shares, layout.top + index * layout.pitch, layout.pitch - layout.gap);
	});
	drawBand(pen, looks, sums, AXIS_HEIGHT, layout.sumHeight);
	for (const wait of scene.waits) drawWait(pen, wait, x, layout);

	pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
	pen.textBaseline = 'middle';
	for (const stop of stops().filter(({ at }) => at >= zoom[0] && at <= zoom[1])) {
		if (scene.withTracks) drawStop(pen, stop.how, x(stop.at), layout.top + stop.track * layout.pitch, layout.pitch - layout.gap);
		else if (stop === stops()[0]) drawStop(pen, `${tracks()[stop.track].label} ${stop.how}`, x(stop.at), AXIS_HEIGHT, layout.sumHeight);
	}

	pen.clearRect(0, 0, GUTTER, layout.height);
	pen.fillStyle = cssColour('muted');
	for (const time of linearTicks(zoom, width / 110)) {
		pen.fillRect(Math.round(x(time)), AXIS_HEIGHT - 16, 1, 14);
		if (x(time) < GUTTER + width - 44) pen.fillText(`${time} s`, x(time) + 5, AXIS_HEIGHT - 11);
	}
	if (layout.sumHeight) pen.fillText(tracks().length > 1 ? 'All tracks' : tracks()[0].label, 0, AXIS_HEIGHT + layout.sumHeight / 2);
	const every = Math.ceil(14 / layout.pitch);
	for (let index = 0; scene.withTracks && index < tracks().length; index += every)
		pen.fillText(tracks()[index].label, 0, layout.top + index * layout.pitch + (layout.pitch - layout.gap) / 2, GUTTER - 6);
}
