// A comparison: its verdict, the tables of what changed, and the differential flame graph.
import { nameColumn } from './columns.js';
import { data, largest, rowsOf, wholeCount } from './data.js';
import { card, h, note, tile, unseen, warning } from './dom.js';
import { flameGraph } from './flame.js';
import { pathsOf } from './flame_tree.js';
import { amount, duration, percent, rate, seconds, signed } from './format.js';
import { scalingCards } from './scaling.js';
import { chosen, switcher } from './state.js';
import { dataTable } from './table.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./table.js').Column} Column */

/** @returns {string[]} */
function sideLabels() {
	return data.sides.map((/** @type {Row} */ side) => side.label);
}

/**
 * @param {number} change
 * @param {number} most of any row
 * @param {string} text
 * @param {boolean} stands out from the noise
 */
function changeBar(change, most, text, stands) {
	return h('div', { class: `share change ${change > 0 ? 'slower' : 'faster'} ${stands ? '' : 'noise'}` }, h('span', {}, text),
		h('span', {}, h('i', { style: { width: `${(50 * Math.abs(change)) / (most || 1)}%` } })));
}

/**
 * @param {Row[]} rows
 * @returns {Column}
 */
function changeColumn(rows) {
	const key = data.scaling ? 'loss_pct' : 'change_s';
	const most = largest(rows, (row) => Math.abs(row[key] ?? 0));
	return data.scaling
		? { key, title: 'Loss', cell: (loss) => changeBar(loss, most, signed(loss, percent), true) }
		: {
			key, title: 'Change', hint: 'B less A, in seconds. Sorts by size.',
			value: (row) => (row[key] === undefined ? undefined : Math.abs(row[key])),
			cell: (_, row) => changeBar(row[key], most, `${row.significant ? '* ' : ''}${signed(row[key], seconds)}`, row.significant),
		};
}

/**
 * @param {string} title
 * @param {string} key
 * @param {(value: number) => string} format
 * @returns {Column}
 */
function bySidesColumn(title, key, format) {
	return {
		key, title, hint: sideLabels().join(' → '),
		value: (row) => row[key]?.findLast((/** @type {number | null} */ value) => value !== null),
		cell: (_, row) => row[key].map((/** @type {number | null} */ value) => (value === null ? '–' : format(value))).join(' → '),
	};
}

/** @param {Row} row */
function diffRemark(row) {
	return row.inlined_into ? `inlined into ${row.inlined_into} on one side` : row.caller && `in ${row.caller}`;
}

function changesCard() {
	/** @type {[string, string][]} */
	const all = [['functions', 'Functions'], ['loops', 'Loops'], ['mpi', 'MPI calls'], ['files', 'Files']];
	const tables = all.filter(([name]) => name === 'functions' || wholeCount(name));
	const name = chosen('table', tables);
	const rows = rowsOf(name);
	const isPair = data.sides.length === 2 && !data.scaling;
	/** @type {Column[]} */
	const times = sideLabels().map((label, side) => ({
		key: `side-${side}`, title: `Seconds in ${label}`, value: (row) => row.self_s[side], cell: seconds,
	}));
	return card(data.scaling ? 'Where the time is lost' : 'What changed', dataTable({
		id: name, rows, whole: wholeCount(name), first: 20, tools: [switcher('table', tables)],
		sort: data.scaling ? 'loss_pct' : isPair ? 'change_s' : '',
		columns: [changeColumn(rows), nameColumn('Name', 'name', diffRemark),
			{ key: 'error_s', title: '+-', hint: 'One standard error', value: (row) => row.error_s || undefined, cell: seconds }, ...times,
			...(isPair ? [bySidesColumn('Instructions', 'instructions', amount), ...Object.keys(data.rates).map((key) => bySidesColumn(data.rates[key], key, rate))] : []),
			{ key: 'caused', title: 'Others wait', hint: 'Seconds of waiting that it caused, at the largest size', value: (row) => row.caused_wait_s?.at(-1) || undefined, cell: seconds },
			{ key: 'cause', title: 'Cause', kind: 'text', cell: (cause) => (cause === 'ipc' ? 'IPC' : cause) }],
	}), data.note_on_sums && note(data.note_on_sums),
	data.method.map((/** @type {string | null} */ text) => text && note(text)));
}

/** @param {Row} reason */
function reasonItem({ change_s: change, text }) {
	return h('li', {}, h('strong', { class: `gain ${change < 0 ? 'faster' : ''}` }, `${signed(change, seconds)} s`), h('div', {}, text));
}

export function diffOverview() {
	return [
		...data.warnings.map(warning),
		h('section', { class: 'card', 'aria-label': 'Verdict' }, h('p', { class: 'headline' }, data.verdict), data.note_on_gains && h('p', { class: 'balance' }, data.note_on_gains),
			h('div', { class: 'verdict sides' }, sideLabels().map((label, side) => tile(`${label}, wall time`, duration(data.wall_s[side]), data.descriptions[side])))),
		(data.reasons.length > 0 || data.advice) && card(data.note_on_sums ? 'Why, in seconds summed over ranks and threads' : 'Why', h('ol', { class: 'findings' }, data.reasons.map(reasonItem)), data.advice && h('p', {}, data.advice)),
		data.scaling && scalingCards(),
		changesCard(),
	];
}

export function diffFlameView() {
	const labels = sideLabels();
	/** @type {[string, string][]} */
	const later = labels.slice(1).map((label) => [label, `A against ${label}`]);
	const other = labels.indexOf(chosen('side', [...later].reverse()));
	/** @type {[string, string][]} */
	const widths = [['later', `Widths of ${labels[other]}`], ['first', 'Widths of A']];
	const isOfFirst = chosen('widths', widths) === 'first';
	// Under weak scaling, it is each thread's time that should stay the same.
	const isWeak = data.scaling === 'weak';
	const time = (/** @type {number} */ side) => (/** @type {Row} */ row) => row.totals[side] / (isWeak ? data.workers[side] : 1);
	const sidesOf = (/** @type {import('./flame_tree.js').Box} */ box) => (isOfFirst ? [box.total, box.other] : [box.other, box.total]);
	const graph = flameGraph({
		paths: pathsOf(rowsOf('tree'), time(isOfFirst ? 0 : other), time(isOfFirst ? other : 0)),
		tools: [later.length > 1 && switcher('side', [...later].reverse(), { zoom: null }), switcher('widths', widths, { zoom: null })],
		background: (box, root) => {
			const [a, b] = sidesOf(box);
			// A few samples more or less in a small box are no news.
			const depth = Math.min(1, (2 * Math.abs(b - a)) / (Math.max(a, b) + root.total / 50));
			return `linear-gradient(rgb(var(--${b > a ? 'slower' : 'faster'}) / ${(0.75 * depth || 0).toFixed(2)}) 0 0), var(--flame-state)`;
		},
		figure: (box) => `${signed(sidesOf(box)[1] - sidesOf(box)[0], seconds)} s`,
		details: (box) => {
			const [a, b] = sidesOf(box);
			return [`A ${seconds(a)} s, ${labels[other]} ${seconds(b)} s`, a > 0 && signed((100 * (b - a)) / a, percent)];
		},
	});
	return [card(unseen('Flame graph'), graph, h('div', { class: 'legend' }, h('span', {}, `Less time in ${labels[other]}`, h('i', { class: 'ramp diverging' }), `More time in ${labels[other]}`)),
		note(isWeak ? 'Seconds are a mean over the threads' : 'Seconds are summed over ranks and threads', data.scaling ? ', so perfect scaling would change nothing. ' : '. ',
			'Colours include the noise between runs, and code that moved when it was inlined; the overview’s tables allow for both. ',
			'What only one side has shows under that side’s widths.'))];
}
