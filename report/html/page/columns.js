// The columns that several tables share.
import { data, groupBy, once, rowsOf } from './data.js';
import { breakable, h, paint } from './dom.js';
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
	return row.file && h(href ? 'a' : 'span', { class: 'place', href, title: row.file }, breakable(placeOf(row)));
}

/** For each routine's name, the files that have one of that name, the costliest first. It is '' where unknown. */
export const routineFiles = once(() => {
	const rows = data.kind === 'profile' ? [...rowsOf('functions'), ...rowsOf('tree')].filter((row) => row.kind !== 'mark') : [];
	const byName = groupBy(rows.sort((a, b) => b.total_s - a.total_s), (row) => row.name);
	return new Map([...byName].map(([name, group]) => [name, [...new Set(group.map((row) => row.file ?? ''))]]));
});

/**
 * Undefined if the page does not have the routine.
 * @param {string} name
 * @param {string} file tells apart routines of the same name
 */
export function routineHref(name, file = '') {
	const files = routineFiles().get(name);
	return files && hrefTo('routine', { name, file: files.indexOf(file) > 0 ? file || 'unknown' : null });
}

/**
 * @param {string} name
 * @param {string} [file]
 */
export function routineLink(name, file) {
	const href = routineHref(name, file);
	return h(href ? 'a' : 'span', { class: 'routine', href }, nameText(name));
}

/** @param {string} name */
function nameText(name) {
	return h('bdi', { title: name }, breakable(shortName(name)));
}

/**
 * "in NAME", as a remark.
 * @param {string | undefined} name
 * @param {string} [file]
 */
export function inRoutine(name, file) {
	return name && h('span', {}, 'in ', routineLink(name, file));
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
 * @param {(row: Row) => import('./dom.js').Child} remark
 * @param {(name: string, file: string | undefined) => Node} show
 * @returns {Column}
 */
export function nameColumn(title, key, remark = () => undefined, show = nameText) {
	return {
		key, title, kind: 'name',
		value: (row) => row[key] ?? '',
		cell: (name, row) => {
			const words = remark(row);
			return h('div', {}, show(name, row.file), ' ', placeLink(row), ' ', words && h('span', { class: 'remark' }, words));
		},
	};
}

/**
 * Of names that lead to their routines.
 * @param {string} title
 * @param {string} key
 * @param {(row: Row) => import('./dom.js').Child} [remark]
 */
export function routineColumn(title, key, remark) {
	return nameColumn(title, key, remark, routineLink);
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
export function spreadGlyph({ min_s: least, mean_s: mean, max_s: most }) {
	const at = (/** @type {number} */ value) => `${(100 * value) / most}%`;
	return h('span', {
		class: 'spread', role: 'img',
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
		key: 'max_s', title: 'Slowest rank', isBroad: true,
		value: (row) => row.max_s || undefined,
		cell: (value, row) => [`${seconds(value)} s`, h('span', { class: 'rank', title: `Rank ${row.slowest_rank}` }, ` r${row.slowest_rank}`)],
	}];
}

/**
 * A table's further columns, as report/columns.c describes them.
 * @param {string} table
 * @returns {Column[]}
 */
export function describedColumns(table) {
	return data.columns[table].map((/** @type {Row} */ { key, title, hint, format, in_events: isEvent }) => ({
		key: isEvent ? `event-${key}` : key, title, hint: hint ?? undefined, cell: key === 'target' ? breakable : FORMATS[format] ?? String,
		isBroad: key === 'target', kind: key === 'target' ? 'text path' : format === 'word' ? 'text' : undefined, value: (/** @type {Row} */ row) => (isEvent ? row.events : row)?.[key],
	}));
}
