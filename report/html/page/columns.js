// The columns that several tables share.
import { data, once, rowsOf } from './data.js';
import { h, paint } from './dom.js';
import { FORMATS, percent, placeOf, seconds, shareOfAll, shortName } from './format.js';
import { hrefTo } from './state.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./table.js').Column} Column */

const listedPaths = once(() => new Set(data.kind === 'profile' ? rowsOf('files').map((file) => file.path) : []));

/**
 * Undefined if the page does not have the file.
 * @param {Row} row
 */
export function sourceHref({ file, line, end_line: end }) {
	return listedPaths().has(file) ? hrefTo('source', { file, line: line || null, to: end > line ? end : null }) : undefined;
}

/** @param {Row} row */
export function placeLink(row) {
	const href = sourceHref(row);
	return row.file && h(href ? 'a' : 'span', { class: 'place', href, title: row.file }, placeOf(row));
}

/**
 * The name of the colours of a kind of function. Kinds of call without their own share one set.
 * @param {string} kind
 */
export function paletteOf(kind = 'code') {
	if (kind === 'mark') return 'state';
	return ['code', 'mpi', 'openmp', 'state'].includes(kind) ? kind : 'calls';
}

/**
 * @param {string} title
 * @param {string} key
 * @param {(row: Row) => string | undefined} remark
 * @returns {Column}
 */
export function nameColumn(title, key, remark = () => undefined) {
	return {
		key, title, kind: 'name',
		value: (row) => row[key] ?? '',
		cell: (name, row) => h('div', {}, h('bdi', { title: name }, shortName(name)), placeLink(row),
			remark(row) && h('span', { class: 'remark', title: remark(row) }, remark(row))),
	};
}

/**
 * @param {number} share in percent
 * @param {string} colour
 * @param {string} mark
 */
export function shareBar(share, colour, mark = '') {
	const bar = h('i', paint(colour));
	bar.style.width = `${Math.min(100, Math.max(0, share))}%`;
	return h('div', { class: 'share' }, h('span', {}, mark + percent(share)), h('span', {}, bar));
}

/**
 * @param {string} title
 * @param {string} key of seconds
 * @param {string} [kind] of all rows
 * @returns {Column}
 */
export function shareColumn(title, key, kind) {
	return {
		key, title, hint: 'As a share of all threads’ time',
		cell: (value, row) => shareBar(shareOfAll(value), `${paletteOf(kind ?? row.kind)}-0`),
	};
}

/**
 * @param {string} title
 * @param {string} key
 * @param {(value: number, row: Row) => string} format
 * @param {string} [hint]
 * @returns {Column}
 */
export function numberColumn(title, key, format, hint) {
	return { key, title, hint, cell: format };
}

/**
 * @param {string} key
 * @returns {Column}
 */
export function secondsColumn(key) {
	return { key: 'seconds', title: 'Seconds', hint: 'Summed over ranks and threads', value: (row) => row[key], cell: seconds };
}

/** @returns {Column} */
export function totalColumn() {
	return numberColumn('Total', 'total_s', (value) => percent(shareOfAll(value)), 'With all that it calls');
}

/** @param {Row} row */
function spreadGlyph({ min_s: least, mean_s: mean, max_s: most }) {
	const at = (/** @type {number} */ value) => `${(100 * value) / most}%`;
	return h('span', {
		class: 'spread',
		title: `Least ${seconds(least)} s, mean ${seconds(mean)} s, most ${seconds(most)} s`,
		style: { '--least': at(least), '--mean': at(mean) },
	});
}

/** @returns {Column[]} */
export function spreadColumns() {
	if (data.selected_ranks < 2) return [];
	return [{
		key: 'spread', title: 'Over ranks',
		hint: 'From the least to the most of any rank, with a tick at the mean. Sorts by the most less the mean.',
		value: (row) => (row.max_s > 0 ? row.max_s - row.mean_s : undefined),
		cell: (_, row) => spreadGlyph(row),
	}, {
		key: 'max_s', title: 'Slowest rank',
		value: (row) => row.max_s || undefined,
		cell: (value, row) => [`${seconds(value)} s`, h('span', { class: 'rank' }, `r${row.slowest_rank}`)],
	}];
}

/**
 * A table's further columns, as report/columns.c describes them.
 * @param {string} table
 * @returns {Column[]}
 */
export function describedColumns(table) {
	return data.columns[table].map((/** @type {Row} */ { key, title, hint, format, in_events: isEvent }) => ({
		key: isEvent ? `event-${key}` : key, title, hint: hint ?? undefined, cell: FORMATS[format] ?? String,
		kind: format === 'word' ? 'text' : undefined, value: (/** @type {Row} */ row) => (isEvent ? row.events : row)?.[key],
	}));
}
