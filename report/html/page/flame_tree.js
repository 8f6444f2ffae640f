// The boxes of a flame graph, grouped from whole call paths only when they are looked at.
import { groupBy, once, sum } from './data.js';

/** @typedef {import('./data.js').Row} Row */

/**
 * A call path, and the seconds at its end. In a comparison, `other` has those of the other side.
 * @typedef {{rows: Row[], own: number, other: number}} Path
 */

/**
 * @typedef {object} Box
 * @property {Row} row one of those that it stands for
 * @property {Path[]} paths that go through it
 * @property {number} total
 * @property {number} other
 * @property {number} own
 * @property {() => Box[]} children largest first
 */

/**
 * @param {Row[]} tree rows with an `id` and a `parent`
 * @param {(row: Row) => number} total
 * @param {(row: Row) => number} other
 * @returns {Path[]}
 */
export function pathsOf(tree, total, other = () => 0) {
	const children = groupBy(tree, (row) => row.parent);
	/** @type {Path[]} */
	const paths = [];
	const open = (children.get(-1) ?? []).map((row) => [row]);
	for (let rows; (rows = open.pop());) {
		const row = rows[rows.length - 1];
		const below = children.get(row.id) ?? [];
		const rest = (/** @type {(row: Row) => number} */ of) => (of(row) - sum(below, of) > of(row) * 1e-5 ? of(row) - sum(below, of) : 0);
		const own = row.self_s ?? rest(total);
		paths.push({ rows, own, other: rest(other) });
		if (rest(total) - own > total(row) * 1e-4)
			paths.push({ rows: [...rows, { name: '[smaller calls]', kind: 'mark' }], own: rest(total) - own, other: 0 });
		for (const child of below)
			open.push([...rows, child]);
	}
	return paths.filter((path) => path.own > 0 || path.other > 0);
}

/**
 * @param {Row} row
 * @param {Path[]} paths
 * @param {number} depth of its children
 * @returns {Box}
 */
function boxOf(row, paths, depth) {
	const groups = () => groupBy(paths.filter((path) => path.rows.length > depth), ({ rows }) => `${rows[depth].name}\n${rows[depth].file}`);
	return {
		row, paths,
		total: sum(paths, (path) => path.own),
		other: sum(paths, (path) => path.other),
		own: sum(paths, (path) => (path.rows.length === depth ? path.own : 0)),
		children: once(() => [...groups().values()].map((group) => boxOf(group[0].rows[depth], group, depth + 1))
			.sort((a, b) => b.total - a.total)),
	};
}

/**
 * @param {Path[]} paths
 * @param {boolean} isBottomUp
 * @param {boolean} withInlined
 */
export function rootBox(paths, isBottomUp, withInlined) {
	return boxOf({ name: 'All', kind: 'root' }, paths.map((path) => {
		const rows = path.rows.filter((row) => withInlined || !row.inlined);
		return { ...path, rows: isBottomUp ? rows.reverse() : rows };
	}), 0);
}
