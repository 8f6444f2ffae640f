// Axes, lines and labelled points, as SVG.
import { svg, withTip } from './dom.js';
import { fittedName } from './format.js';

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {[number, number]} range
 * @property {boolean} [log]
 * @property {number[]} [ticks]
 * @property {(value: number) => string} [format]
 */

/**
 * @typedef {object} Point
 * @property {number} x
 * @property {number} y
 * @property {string} [label] shown if there is room
 * @property {(string | false)[]} tip
 * @property {number} [radius]
 * @property {string} [colour]
 * @property {string} [href]
 */

/** @typedef {ReturnType<typeof plot>} Plot */

/** @typedef {number[]} Area its left, top, right and bottom */

const LETTER_WIDTH = 7.2;
const LONGEST_LABEL = 34;

/**
 * @param {[number, number]} range
 * @param {number} about how many
 */
export function linearTicks([from, to], about) {
	const rough = (to - from) / Math.max(about, 1);
	const power = 10 ** Math.floor(Math.log10(rough));
	const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
	const first = Math.ceil(from / step);
	return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/**
 * The whole powers of ten around positive values.
 * @param {number[]} values
 * @returns {[number, number]}
 */
export function decades(values) {
	return [10 ** Math.floor(Math.log10(Math.min(...values) / 1.2)), 10 ** Math.ceil(Math.log10(Math.max(...values) * 1.2))];
}

/** @param {Axis} axis */
function ticksOf({ ticks, log, range }) {
	if (ticks || !log) return ticks ?? linearTicks(range, innerWidth < 600 ? 5 : 7);
	const [low, high] = range.map(Math.log10);
	return linearTicks([low, high], Math.min(7, high - low)).map((power) => Number((10 ** power).toPrecision(1)));
}

/**
 * @param {Axis} axis
 * @param {number} start
 * @param {number} end
 */
function scaleOf({ range, log }, start, end) {
	const warp = log ? Math.log : Number;
	return (/** @type {number} */ value) => start + ((end - start) * (warp(value) - warp(range[0]))) / (warp(range[1]) - warp(range[0]));
}

/**
 * Squares that cover a straight line.
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} half of their side
 * @returns {Area[]}
 */
function areasAlong([x1, y1], [x2, y2], half) {
	const steps = Math.ceil(Math.hypot(x2 - x1, y2 - y1) / 3) || 1;
	return Array.from({ length: steps + 1 }, (_, index) => {
		const [x, y] = [x1 + ((x2 - x1) * index) / steps, y1 + ((y2 - y1) * index) / steps];
		return [x - half, y - half, x + half, y + half];
	});
}

/**
 * @param {string} name
 * @param {Axis} across
 * @param {Axis} up
 * @param {number} width about what it gets on the page, so that letters keep their size
 */
export function plot(name, across, up, width = Math.min(640, innerWidth - 50)) {
	const height = 80 + width / 2;
	const [left, right, top, bottom] = [62, width - 20, 16, height - 48];
	const [x, y] = [scaleOf(across, left, right), scaleOf(up, bottom, top)];
	const element = svg('svg', { class: 'plot', viewBox: `0 0 ${width} ${height}`, role: 'group', 'aria-label': name },
		ticksOf(across).flatMap((tick) => [
			svg('line', { class: 'grid', x1: x(tick), x2: x(tick), y1: top, y2: bottom }),
			svg('text', { x: x(tick), y: bottom + 17, 'text-anchor': 'middle' }, (across.format ?? String)(tick))]),
		ticksOf(up).flatMap((tick) => [
			svg('line', { class: 'grid', x1: left, x2: right, y1: y(tick), y2: y(tick) }),
			svg('text', { x: left - 8, y: y(tick) + 4, 'text-anchor': 'end' }, (up.format ?? String)(tick))]),
		svg('text', { x: (left + right) / 2, y: height - 8, 'text-anchor': 'middle' }, across.title),
		svg('text', { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)`, 'text-anchor': 'middle' }, up.title));
	/** @type {Area[]} */
	const taken = [];
	const isFree = (/** @type {Area} */ [a, b, c, d]) => a >= left && c <= width && b >= 0 && d <= bottom &&
		taken.every(([x1, y1, x2, y2]) => a >= x2 || c <= x1 || b >= y2 || d <= y1);

	/**
	 * Puts it to the right, left, top or bottom of a place: the first that is free, if any. Further away it gets a line.
	 * @param {string} text
	 * @param {number} atX
	 * @param {number} atY
	 * @param {number} gap
	 */
	function label(text, atX, atY, gap) {
		const words = fittedName(text, LONGEST_LABEL);
		const length = words.length * LETTER_WIDTH;
		const centred = Math.min(Math.max(atX - length / 2, left), width - length);
		for (let away = gap; away < width / 3; away += 20) {
			const sides = [[atX + away, atY - 7], [atX - away - length, atY - 7], [centred, atY - away - 14], [centred, atY + away]];
			const side = sides.findIndex(([a, b]) => isFree([a, b, a + length, b + 14]));
			if (side < 0) continue;
			const [a, b] = sides[side];
			const [dx, dy] = [[1, 0], [-1, 0], [0, -1], [0, 1]][side];
			taken.push([a, b, a + length, b + 14]);
			element.append(svg('text', { class: 'label', x: a + length * [0, 1, 0.5, 0.5][side], y: b + 11, 'text-anchor': ['start', 'end', 'middle', 'middle'][side] }, words));
			if (away > gap)
				element.append(svg('line', { class: 'leader', x1: atX + dx * (gap - 3), y1: atY + dy * (gap - 3), x2: atX + dx * (away - 2), y2: atY + dy * (away - 2) }));
			return;
		}
	}

	return {
		element, x, y,
		/**
		 * @param {number[][]} places
		 * @param {string} colour
		 * @param {boolean} dashed
		 */
		line(places, colour, dashed = false) {
			const corners = places.map(([a, b]) => [x(a), y(b)]);
			corners.slice(1).forEach((corner, index) => taken.push(...areasAlong(corners[index], corner, 1)));
			element.append(svg('polyline', {
				class: dashed ? 'line dashed' : 'line', style: { stroke: `var(--${colour})` },
				points: corners.join(' '),
			}));
		},
		/** @param {Point[]} points */
		points(points) {
			for (const { radius = 5, colour = 'code-0', href, tip, ...at } of points) {
				taken.push([x(at.x) - radius, y(at.y) - radius, x(at.x) + radius, y(at.y) + radius]);
				element.append(svg('a', { href, role: !href && 'img', tabindex: 0, 'aria-label': tip.filter(Boolean).join(', '), ...withTip(() => tip) },
					svg('circle', { cx: x(at.x), cy: y(at.y), r: radius, style: { fill: `var(--${colour})` } })));
			}
		},
		/** @param {Point[]} points the most important first, once all else is drawn */
		labelPoints(points) {
			for (const point of points) if (point.label) label(point.label, x(point.x), y(point.y), (point.radius ?? 5) + 3);
		},
		/**
		 * Writes above or under a straight line, as near to its first end as is free, if anywhere is.
		 * @param {string} text
		 * @param {number[][]} ends
		 */
		labelLine(text, ends) {
			const [[x1, y1], [x2, y2]] = ends.map(([a, b]) => [x(a), y(b)]);
			const [room, length] = [Math.hypot(x2 - x1, y2 - y1), text.length * LETTER_WIDTH];
			const slope = Math.atan((y2 - y1) / (x2 - x1));
			/** @type {(along: number, above: number) => number[]} */
			const at = (along, above) => [x1 + ((x2 - x1) * along) / room + above * Math.sin(slope), y1 + ((y2 - y1) * along) / room - above * Math.cos(slope)];
			for (const above of [11, -11])
				for (let start = 6; start + length <= room; start += 12) {
					const areas = areasAlong(at(start, above), at(start + length, above), 6);
					if (!areas.every(isFree)) continue;
					taken.push(...areas);
					element.append(svg('text', {
						transform: `translate(${at(start + length / 2, above)}) rotate(${(slope * 180) / Math.PI})`, y: 4, 'text-anchor': 'middle',
					}, text));
					return;
				}
		},
	};
}
