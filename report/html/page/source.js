// A source file with its heat and rates in the margin, and the findings and the evidence on loops at their lines.
import { describedColumns, shareBar } from './columns.js';
import { data, largest, rowsOf, wholeCount } from './data.js';
import { card, h, note, warning } from './dom.js';
import { baseName, count, percent, shareOfAll } from './format.js';
import { hrefTo, param } from './state.js';

/** @typedef {import('./data.js').Row} Row */

// Longer files are shown only around their costs.
const LONGEST_WHOLE_FILE = 3000;
const LINES_AROUND = 25;

/** @param {string} line control and direction-changing characters would disguise it */
function visible(line) {
	return line.replace(/\r$/, '').replace(/[^\P{Cc}\t]|\p{Bidi_Control}/gu, '\ufffd');
}

/** @param {number} time */
function marginShare(time) {
	return shareOfAll(time) >= 0.05 ? percent(shareOfAll(time)) : time > 0 && '<0.1%';
}

/**
 * @param {Row[]} costs
 * @returns {[title: string, cell: (cost: Row) => any][]}
 */
function marginOf(costs) {
	const columns = describedColumns('lines').filter(({ key }) => costs.some((cost) => cost[key] !== undefined));
	return [
		['Self', (cost) => marginShare(cost.self_s)],
		['Total', (cost) => cost.total_s > cost.self_s * 1.0001 && marginShare(cost.total_s)],
		...columns.map(({ key, title, cell }) => /** @type {[string, any]} */ ([title, (/** @type {Row} */ cost) => cost[key] > 0 && cell(cost[key], cost)])),
	];
}

/**
 * @param {number} length of the file, or 0 without its text
 * @param {number[]} wanted
 */
function numbersToShow(length, wanted) {
	const numbers = new Set(wanted);
	const ranges = length <= LONGEST_WHOLE_FILE ? [[1, length]] : wanted.map((line) => [line - LINES_AROUND, line + LINES_AROUND]);
	for (const [first, last] of ranges)
		for (let number = Math.max(first, 1); number <= Math.min(last, length); number++) numbers.add(number);
	return [...numbers].filter((number) => number > 0).sort((a, b) => a - b);
}

/**
 * @param {Row} file
 * @param {Row[]} costs
 * @param {number} first the chosen lines
 * @param {number} last
 */
function listing(file, costs, first, last) {
	const text = file.text?.replace(/\n$/, '').split('\n') ?? [];
	const margin = marginOf(costs);
	const costAt = new Map(costs.map((cost) => [cost.line, cost]));
	const hottest = largest(rowsOf('lines'), (cost) => Math.max(cost.self_s, data.run.time_s / 100));
	const findings = rowsOf('findings').filter((finding) => finding.file === file.path);
	const loops = rowsOf('loops').filter((loop) => loop.file === file.path && loop._evidence && shareOfAll(loop.self_s) >= 1);
	const wide = (/** @type {string} */ kind, /** @type {string} */ words) =>
		h('tr', { class: kind }, h('td', { colspan: margin.length + 1 }), h('td', {}, h('div', {}, words)));
	const numbers = numbersToShow(text.length, [first, ...costs.filter((cost) => cost.total_s > 0).map((cost) => cost.line)]);
	const rows = numbers.flatMap((number, index) => {
		const cost = costAt.get(number);
		const heat = cost?.total_s > 0 ? { '--heat': Math.sqrt(cost?.self_s / hottest).toFixed(3) } : undefined;
		return [
			index > 0 && numbers[index - 1] < number - 1 && wide('gap', '⋯'),
			h('tr', { id: `line-${number}`, style: heat, 'aria-current': number >= first && number <= last },
				margin.map(([, cell]) => h('td', {}, cost && cell(cost))),
				h('td', { class: 'number' }, String(number)), h('td', { class: 'code' }, visible(text[number - 1] ?? ''))),
			...loops.filter((loop) => (loop.end_line ?? loop.line) === number).map((loop) => wide('evidence', loop._evidence.join('\n'))),
			...findings.filter((finding) => (finding.end_line ?? finding.line) === number).map((finding) => wide('advice', finding.message)),
		];
	});
	return h('div', { class: 'listing', id: 'listing', tabindex: 0, role: 'region', 'aria-label': 'Source' }, h('table', {},
		h('thead', {}, h('tr', {}, margin.map(([title]) => h('th', {}, title)), h('th', {}, 'Line'), h('th'))), h('tbody', {}, rows)));
}

export function sourceView() {
	const files = rowsOf('files');
	const index = Math.max(0, files.findIndex((file) => file.path === param('file')));
	const file = files[index];
	if (!file) return [card('Source', note('No source lines: add -g to the compiler flags, or see the machine code with sample-annotate --asm.'))];
	const costs = rowsOf('lines').filter((cost) => cost.file === index);
	const weight = (/** @type {Row} */ cost) => cost.self_s + cost.total_s / 2;
	const hottest = costs.filter((cost) => cost.total_s > 0 && cost.line > 0).sort((a, b) => weight(b) - weight(a)).slice(0, 5);
	const first = Math.floor(Number(param('line'))) || 0;
	const lines = listing(file, costs, first, Number(param('to')) || first);
	const list = h('nav', { class: 'card files', 'aria-label': 'Files' }, files.map((other) => h('a', {
		href: hrefTo('source', { file: other.path }), title: other.path, 'aria-current': other === file,
	}, h('bdi', {}, baseName(other.path)), shareBar(shareOfAll(other.self_s), 'code-0'))),
	wholeCount('files') > files.length && note(`The hottest of ${count(wholeCount('files'))} files.`));
	queueMicrotask(() => {
		lines.scrollTop = (document.getElementById(`line-${first || hottest[0]?.line}`)?.offsetTop ?? 0) - lines.clientHeight / 3;
		list.scrollTop = /** @type {HTMLElement} */ (list.children[index]).offsetTop - list.clientHeight / 2;
	});
	return [h('div', { class: 'source' }, list, h('section', { class: 'card' },
		h('div', { class: 'tools' }, h('h2', {}, file.path), h('div', { class: 'chips' }, hottest.map((cost) => h('a', {
			id: `hot-${cost.line}`, href: hrefTo('source', { file: file.path, line: cost.line }),
		}, `Line ${cost.line}: ${marginShare(cost.total_s)}`)))),
		file.text === undefined ? warning(`No source: ${file.problem ?? 'it was not kept'}.`) : file.problem && warning(`This file ${file.problem}.`),
		lines,
		note('Total includes calls and inlined code. ', costs.some((cost) => cost.ipc > 0) && data.run.counts === 'counted' &&
			'A line’s IPC and Gflop/s are those of its loop: samples cannot tell neighbouring lines apart.')))];
}
