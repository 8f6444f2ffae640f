// The tracks as stretches of time, their colours, and what a span of them adds up to.
import { paletteOf } from './columns.js';
import { data, groupBy, largest, once, rowsOf, sum } from './data.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {[from: number, to: number]} Span */

/**
 * Stretch i is in stacks[i], or -1 if that is not known, from edges[i] to edges[i + 1].
 * @typedef {{label: string, slot: number, edges: Float64Array, stacks: Int32Array}} Track
 */

/** @typedef {{name: string, colour: string}} Shade a function with a colour of its own, or all others of a kind */

// A function with less of the time would be too thin to see in a colour of its own.
const LEAST_SHADED = 0.002;

/** @param {Row} track */
function trackLabel({ rank, thread, leads, pid }) {
	const process = leads && rank !== undefined ? `Rank ${rank}` : `PID ${pid}`;
	if (!rowsOf('tracks').some((other) => other.thread > 0)) return process;
	return rowsOf('tracks').every((other) => other.pid === pid && other.rank === rank) ? `Thread ${thread}` : `${process}, t${thread}`;
}

/** @type {() => Track[]} */
export const tracks = once(() => rowsOf('tracks').map((row) => {
	const length = row.stretches.length / 2;
	const track = { label: trackLabel(row), slot: row.slot_s, edges: new Float64Array(length + 1), stacks: new Int32Array(length) };
	track.edges[0] = row.start_s;
	for (let i = 0; i < length; i++) {
		track.stacks[i] = row.stretches[2 * i];
		track.edges[i + 1] = track.edges[i] + row.stretches[2 * i + 1] * row.slot_s;
	}
	return track;
}));

/** Where processes ended out of order, the likely cause first. Times cannot tell that: a killed process's record ends early. */
export const stops = once(() => rowsOf('tracks').flatMap((row, track) => (row.stopped ? [{ track, at: row.end_s, how: row.stopped, isCause: row.stopped_job }] : []))
	.sort((a, b) => b.isCause - a.isCause));

/** @returns {Span} */
export function wholeSpan() {
	return [0, Math.max(largest(tracks(), (track) => track.edges[track.stacks.length]), largest(stops(), (stop) => stop.at)) || 1];
}

/**
 * @param {Track} track
 * @param {Span} span
 * @param {(stack: number, from: number, to: number) => void} visit gets the known stretches, cut to the span
 */
export function forStretches({ edges, stacks }, [from, to], visit) {
	for (let i = 0; i < stacks.length && edges[i] < to; i++)
		if (edges[i + 1] > from && stacks[i] >= 0) visit(stacks[i], Math.max(edges[i], from), Math.min(edges[i + 1], to));
}

/**
 * The seconds that the tracks show in each stack.
 * @param {Track[]} some
 * @param {Span} span
 */
function stackTimesIn(some, span) {
	const times = new Float64Array(rowsOf('stacks').length);
	for (const track of some) forStretches(track, span, (stack, from, to) => (times[stack] += to - from));
	return times;
}

/**
 * Each function's seconds on the tracks, largest first.
 * @param {Track[]} some
 * @param {Span} span
 */
export function functionsIn(some, span) {
	return functionsOf(stackTimesIn(some, span));
}

/**
 * The same for all tracks, scaled so that the whole run gives the tables' seconds, as analysis/narrowing/span.c does.
 * A stack that no track shows goes by its nearest caller that one does.
 * @param {Span} span
 */
export function estimatedFunctionsIn(span) {
	const stacks = rowsOf('stacks');
	const [inside, all] = [span, wholeSpan()].map((part) => stackTimesIn(tracks(), part));
	const [insideUnder, allUnder] = [inside, all].map((times) => {
		const under = times.slice();
		for (let at = stacks.length - 1; at >= 0; at--) if (stacks[at].parent >= 0) under[stacks[at].parent] += under[at];
		return under;
	});
	const wholeShare = sum([...inside], Number) / (sum([...all], Number) || 1);
	const times = all.map((own, leaf) => {
		let at = leaf;
		while (at >= 0 && !allUnder[at]) at = stacks[at].parent;
		return stacks[leaf].self_s * (own ? inside[leaf] / own : at >= 0 ? insideUnder[at] / allUnder[at] : wholeShare);
	});
	const scale = (wholeShare * sum(stacks, (stack) => stack.self_s)) / (sum([...times], Number) || 1);
	return functionsOf(times.map((time) => time * scale));
}

/**
 * @param {Float64Array} times of the stacks
 * @returns {Row[]}
 */
function functionsOf(times) {
	const stacks = rowsOf('stacks');
	/** @type {Map<number, Row>} */
	const functions = new Map();
	times.forEach((time, leaf) => {
		for (let at = time > 0 ? leaf : -1; at >= 0; at = stacks[at].parent) {
			const { function: id, name, kind, shade, file, line } = stacks[at];
			const row = functions.get(id) ?? { name, kind, shade, file, line, stack: at, self_s: 0, total_s: 0 };
			functions.set(id, row);
			if (at === leaf) row.self_s += time;
			if (row.leaf !== leaf) row.total_s += time; // a recursion counts once
			row.leaf = leaf;
		}
	});
	return [...functions.values()].filter((row) => row.kind !== 'mark' || row.self_s > 0).sort((a, b) => b.self_s - a.self_s);
}

/** In the order in which they are stacked, from the bottom up; and the index among them of each stack. */
export const shades = once(() => {
	const functions = functionsIn(tracks(), wholeSpan());
	const least = sum(functions, (row) => row.self_s) * LEAST_SHADED;
	const byKind = groupBy(functions.filter((row) => row.self_s > 0), (row) => (row.kind === 'mark' ? 'code' : row.kind));
	/** @type {Shade[]} */
	const all = [];
	/** @type {Map<string, number>} */
	const indexOf = new Map();
	/** @type {[string, number, string][]} */
	const kinds = [['code', 5, 'other code'], ['state', 3, 'other states'],
		...data.time_kinds.slice(1).reverse().map((/** @type {Row} */ { kind, heading }) => [kind, 3, `other ${heading}`])];
	for (const [kind, most, others] of kinds) {
		const rows = byKind.get(kind) ?? [];
		const names = [...new Set(rows.filter((row) => row.self_s >= least).map((row) => row.name))].slice(0, most);
		for (const [index, name] of names.entries()) {
			const shade = kind === 'state' ? rows.find((row) => row.name === name)?.shade : index;
			indexOf.set(name, all.push({ name, colour: `${paletteOf(kind)}-${shade}` }) - 1);
		}
		const rest = rows.filter((row) => !indexOf.has(row.name));
		if (rest.length) all.push({ name: others, colour: `${paletteOf(kind)}-other` });
		for (const row of rest) indexOf.set(row.name, all.length - 1);
	}
	return { all, ofStack: Int32Array.from(rowsOf('stacks'), (stack) => indexOf.get(stack.name) ?? 0) };
});

/** @param {number | undefined} rank */
export function rankName(rank) {
	return rank === undefined ? 'No rank' : `Rank ${rank}`;
}

/** The longest single waits, longest first and numbered from 1, with their calls. */
export const longestWaits = once(() => rowsOf('long_waits').map((wait, index) => {
	const { name: call, path } = rowsOf('stacks')[wait.stack] ?? {};
	return /** @type {Row} */ ({ ...wait, call, path, number: index + 1 });
}));

/**
 * @param {Row} wait
 * @returns {Span}
 */
export function spanOfWait(wait) {
	return [wait.start_s, wait.start_s + wait.wait_s];
}

/** @param {Row} finding */
export function waitsOfFinding({ function: call, path, cause_rank: late }) {
	return longestWaits().filter((wait) => path && wait.call === call && wait.path === path && (late === undefined || wait.late_rank === late));
}
