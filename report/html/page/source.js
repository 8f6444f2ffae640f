// The source files, one at a time.
import { shareBar } from './columns.js';
import { rowsOf, wholeCount } from './data.js';
import { breakable, card, h, note } from './dom.js';
import { baseName, count, shareOfAll } from './format.js';
import { costsOf, linesOf, listing, marginShare } from './listing.js';
import { checked, hrefTo, param } from './state.js';

/** @typedef {import('./data.js').Row} Row */

// Longer files are shown only around their costs.
const LONGEST_WHOLE_FILE = 3000;
const LINES_AROUND = 25;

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
 * @param {string} key
 * @param {Row} file
 */
function lineParam(key, file) {
	const line = Number(param(key));
	return checked(key, Number.isInteger(line) && line > 0 && line <= (linesOf(file).length || 1e9) ? line : undefined);
}

export function sourceView() {
	const files = rowsOf('files');
	const asked = checked('file', files.find((file) => file.path === param('file')));
	const file = asked ?? files[0];
	if (!file) return [card('Source', note('No source lines: add -g to the compiler flags, or see the machine code with sample-annotate --asm.'))];
	const weight = (/** @type {Row} */ cost) => cost.self_s + cost.total_s / 2;
	const costs = costsOf(file).filter((cost) => cost.total_s > 0 && cost.line > 0).sort((a, b) => weight(b) - weight(a));
	const first = asked || !param('file') ? lineParam('line', file) ?? 0 : 0;
	const numbers = numbersToShow(linesOf(file).length, [first, ...costs.map((cost) => cost.line)]);
	const list = h('nav', { class: 'card files', 'aria-label': 'Files' }, files.map((other) => h('a', {
		href: hrefTo('source', { file: other.path }), title: other.path, 'aria-current': other === file,
	}, h('bdi', {}, breakable(baseName(other.path))), shareBar(shareOfAll(other.self_s), 'code-0'))),
	wholeCount('files') > files.length && note(`The hottest of ${count(wholeCount('files'))} files.`));
	queueMicrotask(() => {
		const lines = document.getElementById('listing');
		lines?.scrollTo(0, (document.getElementById(`line-${first || costs[0]?.line}`)?.offsetTop ?? 0) - lines.clientHeight / 3);
		list.scrollTop = /** @type {HTMLElement} */ (list.children[files.indexOf(file)]).offsetTop - list.clientHeight / 2;
	});
	return [h('div', { class: 'source' }, list, h('section', { class: 'card' },
		h('div', { class: 'tools' }, h('h2', {}, breakable(file.path)), h('div', { class: 'chips' }, costs.slice(0, 5).map((cost) => h('a', {
			id: `hot-${cost.line}`, href: hrefTo('source', { file: file.path, line: cost.line }),
		}, `Line ${cost.line}: ${marginShare(cost.total_s)}`)))),
		listing(file, numbers, first, first && (lineParam('to', file) ?? first))))];
}
