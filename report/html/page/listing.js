// Lines of source with their heat and figures in the margin, and the findings and the evidence on loops at their lines.
import { describedColumns } from './columns.js';
import { data, largest, rowsOf } from './data.js';
import { h, note, warning } from './dom.js';
import { percent, shareOfAll } from './format.js';

/** @typedef {import('./data.js').Row} Row */

// After a counted run these are known by loop. A line's would be a mix of all the loops that have code from it.
const LOOP_RATES = ['ipc', 'gflops'];

/** @param {string} line control and direction-changing characters would disguise it */
function visible(line) {
	return line.replace(/\r$/, '').replace(/[^\P{Cc}\t]|\p{Bidi_Control}/gu, '\ufffd');
}

/** @param {number} time */
export function marginShare(time) {
	return shareOfAll(time) >= 0.05 ? percent(shareOfAll(time)) : time > 0 && '<0.1%';
}

/** @param {string} key */
function isOfLoops(key) {
	return data.run.counts === 'counted' && LOOP_RATES.includes(key);
}

/**
 * What follows a line's own share.
 * @param {Row[]} costs
 * @returns {[title: string, cell: (cost: Row) => any][]}
 */
function figuresOf(costs) {
	const columns = describedColumns('lines').filter(({ key }) => !isOfLoops(key) && costs.some((cost) => cost[key] > 0));
	return [
		['Total', (cost) => cost.total_s > cost.self_s * 1.0001 && marginShare(cost.total_s)],
		...columns.map(({ key, title, cell }) => /** @type {[string, any]} */ ([title, (/** @type {Row} */ cost) => cost[key] > 0 && cell(cost[key], cost)])),
	];
}

/** @param {Row} loop */
function loopInWords(loop) {
	const rates = describedColumns('loops').filter(({ key }) => isOfLoops(key) && loop[key] > 0).map(({ key, title, cell }) => `, ${title} ${cell(loop[key], loop)}`);
	const lines = loop.end_line > loop.line ? `lines ${loop.line}-${loop.end_line}` : `line ${loop.line}`;
	return [`The loop at ${lines}: ${marginShare(loop.self_s)} of the time${rates.join('')}.`, ...(loop._evidence ?? [])].join('\n');
}

/**
 * @param {Row} file
 * @returns {string[]} none without its text
 */
export function linesOf(file) {
	return file.text?.replace(/\n$/, '').split('\n') ?? [];
}

/** @param {Row} file */
export function costsOf(file) {
	const index = rowsOf('files').indexOf(file);
	return rowsOf('lines').filter((cost) => cost.file === index);
}

/**
 * @param {Row} file
 * @param {number[]} numbers of the lines to show, ascending
 * @param {number} first the chosen lines
 * @param {number} last
 */
export function listing(file, numbers, first = 0, last = 0) {
	const [text, costs] = [linesOf(file), costsOf(file)];
	const figures = figuresOf(costs);
	const costAt = new Map(costs.map((cost) => [cost.line, cost]));
	const hottest = largest(rowsOf('lines'), (cost) => Math.max(cost.self_s, data.run.time_s / 100));
	const findings = rowsOf('findings').filter((finding) => finding.file === file.path);
	const loops = rowsOf('loops').filter((loop) => loop.file === file.path && shareOfAll(loop.self_s) >= 1);
	const figureCells = (/** @type {Row | undefined} */ cost) => figures.map(([, cell]) => h('td', { class: 'figure' }, cost && cell(cost)));
	// Where the margin would leave no room for the code, the figures of a line with time stand under it.
	const figuresInWords = (/** @type {Row} */ cost) =>
		h('span', { class: 'remark figures' }, figures.flatMap(([title, cell]) => (cell(cost) ? `${title} ${cell(cost)}` : [])).join(', '));
	const between = (/** @type {string} */ kind, /** @type {string} */ words) =>
		h('tr', { class: kind }, h('td'), figureCells(undefined), h('td'), h('td', {}, h('div', {}, words)));
	const rows = numbers.flatMap((number, index) => {
		const cost = costAt.get(number);
		const heat = cost?.total_s > 0 ? { '--heat': Math.sqrt(cost?.self_s / hottest).toFixed(3) } : undefined;
		return [
			index > 0 && numbers[index - 1] < number - 1 && between('gap', '⋯'),
			h('tr', { id: `line-${number}`, style: heat, 'aria-current': number >= first && number <= last },
				h('td', {}, cost && marginShare(cost.self_s)), figureCells(cost), h('td', { class: 'number' }, String(number)),
				h('td', { class: 'code' }, h('code', {}, visible(text[number - 1] ?? '')), cost && heat && figuresInWords(cost))),
			...loops.filter((loop) => (loop.end_line ?? loop.line) === number).map((loop) => between('evidence', loopInWords(loop))),
			...findings.filter((finding) => (finding.end_line ?? finding.line) === number).map((finding) => between('advice', finding.message)),
		];
	});
	const heads = [h('th', {}, 'Self'), ...figures.map(([title]) => h('th', { class: 'figure' }, title)), h('th', {}, 'Line'), h('th', { class: 'text' }, 'Code')];
	return [
		file.text === undefined ? warning(`No source: ${file.problem ?? 'it was not kept'}.`) : file.problem && warning(`This file ${file.problem}.`),
		h('div', { class: 'listing', id: 'listing', tabindex: 0, role: 'region', 'aria-label': 'Listing' },
			h('table', { 'aria-label': 'Lines' }, h('thead', {}, h('tr', {}, heads)), h('tbody', {}, rows))),
		note('Total includes calls and inlined code. ', data.run.counts === 'counted' && 'IPC and Gflop/s stand under each loop: samples cannot tell neighbouring lines apart.'),
	];
}
