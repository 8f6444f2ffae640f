// One routine: its time, findings, callers, callees, spread over ranks, loops and source.
import { codeColumns } from './code_tables.js';
import { describedColumns, numberColumn, placeLink, routineColumn, routineFiles, routineHref, secondsColumn, shareColumn, spreadGlyph } from './columns.js';
import { data, groupBy, once, rowsOf, sum, wholeCount } from './data.js';
import { breakable, card, h, note, tile } from './dom.js';
import { pathsOf } from './flame_tree.js';
import { baseName, count, percent, seconds, shareOfAll, shortName } from './format.js';
import { linesOf, listing } from './listing.js';
import { findingItem } from './overview.js';
import { checked, hrefTo, param } from './state.js';
import { dataTable } from './table.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./flame_tree.js').Path} Path */
/** @typedef {(row: Row) => boolean} IsRoutine */

const MOST_LINES = 3000;
const LINES_AFTER = 3; // its last one with a cost

const callPaths = once(() => pathsOf(rowsOf('tree'), (row) => row.total_s));

/**
 * The routines next to it on its paths. A recursion counts once for each.
 * @param {Path[]} paths
 * @param {IsRoutine} isRoutine
 * @param {-1 | 1} side callers or callees
 */
function neighboursOf(paths, isRoutine, side) {
	/** @type {Map<string, Row>} */
	const neighbours = new Map();
	for (const path of paths)
		path.rows.forEach((row, depth) => {
			const other = path.rows[depth + side];
			if (!other || !isRoutine(row)) return;
			const { inlined } = side > 0 ? other : row;
			const key = [other.name, other.file, inlined].join('\n');
			const neighbour = neighbours.get(key) ?? { name: other.name, kind: other.kind, file: other.file, line: other.line, inlined, total_s: 0 };
			if (neighbour.path !== path) neighbour.total_s += path.own;
			neighbours.set(key, Object.assign(neighbour, { path }));
		});
	return [...neighbours.values()];
}

/**
 * @param {string} id
 * @param {Row[]} rows
 * @param {string} inlined the remark for that
 */
function neighbourTable(id, rows, inlined) {
	return rows.length ? dataTable({
		id, rows, sort: 'total_s', first: 8,
		columns: [shareColumn('Time', 'total_s'), routineColumn('Function', 'name', (row) => row.inlined && inlined), secondsColumn('total_s')],
	}) : note('None was sampled.');
}

/**
 * @param {string} name
 * @param {string} file
 * @param {Row[]} functions its compiled copies
 * @param {Path[]} paths through it
 */
function routineCard(name, file, functions, paths) {
	const inlined = sum(paths, (path) => (path.rows.find((row) => row.name === name)?.inlined ? path.own : 0));
	// One copy may call another.
	const total = functions.length === 1 ? functions[0].total_s : sum(paths, (path) => path.own) - inlined;
	/** @type {(label: string, time: number, remark: string) => HTMLElement} */
	const timeTile = (label, time, remark) => tile(label, percent(shareOfAll(time)), `${seconds(time)} s ${remark}`);
	const [first] = functions;
	const figures = functions.length === 1 ? describedColumns('functions').filter((column) => column.value?.(first) !== undefined) : [];
	const namesakes = routineFiles().get(name)?.filter((other) => other !== file) ?? [];
	return card(h('bdi', { class: 'headline' }, breakable(name)),
		h('div', { class: 'tools chips' }, placeLink(first ?? rowsOf('tree').find((row) => row.name === name && (row.file ?? '') === file)),
			first?.kind === 'code' && h('span', { class: 'remark' }, `in ${first.module}`),
			h('a', { href: hrefTo('flame', { find: name }) }, 'In the flame graph'),
			first?.kind === 'mpi' && h('a', { href: hrefTo('mpi', { 'mpi-find': name }) }, 'Call sites'),
			namesakes.map((other) => h('a', { href: routineHref(name, other) }, `Another of this name${other && `, in ${baseName(other)}`}`))),
		h('div', { class: 'verdict' },
			first && [timeTile('Self', sum(functions, (row) => row.self_s), 'in itself'), timeTile('Total', total, 'with its calls')],
			inlined > 0 && timeTile('Inlined', inlined, 'inside its callers'),
			figures.map((column) => tile(column.title, String(column.cell(column.value?.(first), first))))));
}

/**
 * The spreads of two call paths cannot be added up, so each has a row.
 * @param {Row[]} functions
 * @param {IsRoutine} isRoutine
 */
function spreadCard(functions, isRoutine) {
	const byId = groupBy(rowsOf('tree'), (row) => row.id);
	/** @type {(row: Row, most: number) => string[]} */
	const above = (row, most) => (most && byId.get(row.parent)?.flatMap((caller) => [shortName(caller.name), ...above(caller, most - 1)])) || [];
	const rows = [
		...functions.map((row) => ({ ...row, what: 'In itself' })),
		...rowsOf('tree').filter((row) => isRoutine(row) && row.total_s > 0).sort((a, b) => b.total_s - a.total_s)
			.map((row) => ({ ...row, what: ['With its calls', ...above(row, 2)].join(' <- ') })),
	].filter((/** @type {Row} */ row) => row.max_s > 0);
	return data.selected_ranks > 1 && rows.length > 0 && card('Seconds of each rank', dataTable({
		id: 'spread', rows, first: 5,
		columns: [{ key: 'what', title: 'Time', kind: 'name', cell: breakable },
			numberColumn('Least', 'min_s', seconds), numberColumn('Mean', 'mean_s', seconds), numberColumn('Most', 'max_s', seconds),
			numberColumn('Slowest rank', 'slowest_rank', String),
			{ key: 'spread', title: 'Over ranks', value: (row) => row.max_s - row.mean_s, cell: (_, row) => spreadGlyph(row) }],
	}));
}

/**
 * @param {string} name
 * @param {string} path
 */
function sourceCard(name, path) {
	const extent = rowsOf('extents').find((row) => row.name === name && rowsOf('files')[row.file].path === path);
	if (!extent) return card('Source', note(path ? 'The page has none of its lines.' : 'No source lines are known for it. They need -g, and a file that is not stripped.'));
	const file = rowsOf('files')[extent.file];
	const length = Math.max(extent.end_line, Math.min(extent.end_line + LINES_AFTER, linesOf(file).length)) - extent.line + 1;
	return card(h('a', { href: hrefTo('source', { file: path, line: extent.line }) }, 'Source'),
		listing(file, Array.from({ length: Math.min(length, MOST_LINES) }, (_, index) => extent.line + index)),
		length > MOST_LINES && note(`These are its first ${count(MOST_LINES)} lines.`));
}

export function routineView() {
	const name = param('name');
	const files = checked('name', routineFiles().get(name));
	if (!files) return [card('Routine', note('Choose one under ', h('a', { href: hrefTo('tables') }, 'Functions'), '.'))];
	const file = checked('file', files.find((other) => (other || 'unknown') === param('file'))) ?? files[0];
	/** @type {IsRoutine} */
	const isRoutine = (row) => row.name === name && (row.file ?? '') === file;
	const functions = rowsOf('functions').filter(isRoutine).sort((a, b) => b.total_s - a.total_s).filter((row, index) => !index || row.total_s > 0);
	const paths = callPaths().filter((path) => path.rows.some(isRoutine));
	const isIn = (/** @type {Row} */ row) => (row.function === name || row.routine === name) && (files.length === 1 || (row.file ?? '') === file);
	const findings = rowsOf('findings').flatMap((finding, index) => (isIn(finding) || finding.cause_function === name ? findingItem(finding, index) : []));
	const loops = rowsOf('loops').filter((loop) => isIn(loop) && loop.self_s > 0);
	return [
		routineCard(name, file, functions, paths),
		findings.length > 0 && card('What could win time back', h('ol', { class: 'findings' }, findings)),
		h('div', { class: 'pair' },
			card('Called by', neighbourTable('callers', neighboursOf(paths, isRoutine, -1), 'inlined there'),
				wholeCount('tree') > rowsOf('tree').length && note(`From the ${count(rowsOf('tree').length)} largest of ${count(wholeCount('tree'))} call paths.`)),
			card('What it calls', neighbourTable('callees', neighboursOf(paths, isRoutine, 1), 'inlined, so part of Self'))),
		spreadCard(functions, isRoutine),
		loops.length > 0 && card('Loops', dataTable({ id: 'loops', rows: loops, columns: codeColumns('loops'), sort: 'self_s', first: 5 })),
		(functions[0]?.kind ?? 'code') === 'code' && sourceCard(name, file),
	];
}
