// A flame graph that can be zoomed, searched and walked with the arrow keys.
import { paletteOf, placeLink, routineLink } from './columns.js';
import { data, rowsOf, sum, wholeCount } from './data.js';
import { card, fill, h, legend, note, unseen, withTip } from './dom.js';
import { pathsOf, rootBox } from './flame_tree.js';
import { count, fittedName, percent, placeOf, seconds, shareOfAll } from './format.js';
import { checked, chosen, go, param, searchBox, switcher } from './state.js';

/** @typedef {import('./flame_tree.js').Box} Box */

/**
 * @typedef {object} Flame
 * @property {import('./flame_tree.js').Path[]} paths
 * @property {(box: Box, root: Box) => string} background
 * @property {(box: Box) => string} figure follows the name
 * @property {(box: Box, isBottomUp: boolean) => (string | false)[]} details
 * @property {import('./dom.js').Child[]} [tools]
 */

const BOX_HEIGHT = 22;
const NARROWEST_BOX = 0.15; // percent
const DEEPEST_BOX = 100;

/**
 * The boxes from the root to the one that fills the width, each with its place in the tree.
 * @param {Box} root
 */
function zoomedTrail(root) {
	const trail = [{ box: root, place: '' }];
	for (const index of param('zoom').split('.').filter(Boolean)) {
		const { box, place } = trail[trail.length - 1];
		const child = box.children()[Number(index)];
		if (!checked('zoom', child?.total > 0 || undefined)) break;
		trail.push({ box: child, place: place ? `${place}.${index}` : index });
	}
	return trail;
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement} graph
 */
function walkBoxes(event, graph) {
	if (event.key === 'Escape') go({ zoom: null });
	const from = /** @type {HTMLElement} */ (event.target);
	const place = from.id.slice('box-'.length);
	const boxes = [...graph.querySelectorAll('button')];
	const level = boxes.filter((box) => box.style.top === from.style.top);
	const to = {
		ArrowLeft: level[level.indexOf(from.closest('button') ?? boxes[0]) - 1],
		ArrowRight: level[level.indexOf(from.closest('button') ?? boxes[0]) + 1],
		ArrowUp: document.getElementById(`box-${place.replace(/\.?\d+$/, '')}`),
		ArrowDown: document.getElementById(`box-${place ? `${place}.` : ''}0`),
	}[event.key];
	if (event.key.startsWith('Arrow')) event.preventDefault();
	to?.focus();
}

/** @param {Flame} flame */
export function flameGraph({ paths, background, figure, details, tools = [] }) {
	/** @type {[string, string][]} */
	const directions = [['down', 'Top-down'], ['up', 'Bottom-up']];
	const isBottomUp = chosen('from', directions) === 'up';
	const withInlined = param('inlined') ? param('inlined') === 'yes' : !isBottomUp;
	const root = rootBox(paths, isBottomUp, withInlined);
	const trail = zoomedTrail(root);
	const zoomed = trail[trail.length - 1];
	/** @type {HTMLElement} */
	const graph = h('div', { class: 'flame', role: 'group', 'aria-label': 'Flame graph', onkeydown: (event) => walkBoxes(event, graph) });
	const matched = h('span', { class: 'remark', role: 'status' });
	/** @type {[Box, HTMLElement][]} */
	const drawn = [];
	const lettersAcross = (Math.min(innerWidth, 1500) - 80) / 8;
	let levels = 0;

	/** @type {(box: Box, place: string, depth: number, left: number, width: number) => void} */
	const draw = (box, place, depth, left, width) => {
		const element = h('button', {
			id: `box-${place}`,
			class: depth < trail.length - 1 && 'above',
			tabindex: box === zoomed.box ? 0 : -1,
			'aria-label': `${box.row.name}, ${figure(box)}`,
			style: { left: `${left}%`, width: `${width}%`, top: `${depth * BOX_HEIGHT}px`, '--paint': background(box, root) },
			onclick: () => go({ zoom: place }),
			...withTip(() => [box.row.name, placeOf(box.row) + (box.row.inlined ? ' (inlined)' : ''), ...details(box, isBottomUp)]),
		}, width > 1.5 && h('bdi', {}, fittedName(box.row.name, (width / 100) * lettersAcross - 2), ' ', h('span', {}, figure(box))));
		drawn.push([box, element]);
		levels = Math.max(levels, depth + 1);
		if (depth < trail.length - 1 || depth - trail.length > DEEPEST_BOX) return;
		box.children().forEach((child, index) => {
			const part = (width * child.total) / box.total;
			if (part >= NARROWEST_BOX) draw(child, place ? `${place}.${index}` : `${index}`, depth + 1, left, part);
			left += part;
		});
	};
	trail.forEach(({ box, place }, depth) => draw(box, place, depth, 0, 100));
	fill(graph, drawn.map(([, element]) => element));
	graph.style.height = `${levels * BOX_HEIGHT}px`;

	const mark = () => {
		const search = param('find').toLowerCase();
		const found = new Set(search ? rowsOf('tree').filter((row) => row.name.toLowerCase().includes(search)) : []);
		const has = (/** @type {import('./data.js').Row} */ row) => found.has(row);
		// The callers and callees of a match keep their colours.
		const isRelated = (/** @type {Box} */ box) => box.paths.some((path) => path.rows.some(has));
		for (const [box, element] of drawn) element.dataset.match = !search ? '' : has(box.row) ? 'true' : isRelated(box) ? 'related' : 'false';
		const time = search ? sum(paths, (path) => (path.rows.some(has) ? path.own : 0)) : 0;
		fill(matched, search && `${percent((100 * time) / (root.total || 1))} of the time is in or under a match`);
	};
	mark();
	return [
		h('div', { class: 'tools' }, switcher('from', directions, { zoom: null }), tools,
			h('label', {}, h('input', {
				type: 'checkbox', id: 'inlined', checked: withInlined,
				onchange: () => go({ inlined: withInlined ? 'no' : 'yes', zoom: null }),
			}), 'Inlined calls'),
			trail.length > 1 && h('button', { id: 'unzoom', onclick: () => go({ zoom: null }) }, 'Reset zoom'),
			matched, searchBox('find', 'Highlight', mark)),
		trail.length > 1 && h('p', { class: 'zoomed' }, routineLink(zoomed.box.row.name, zoomed.box.row.file), ' ', placeLink(zoomed.box.row)),
		graph,
		note(isBottomUp ? 'The top row is where the time was spent, and under each function are its callers. ' : 'Under each function is what it calls. ',
			'Click or Enter zooms, the arrow keys move, and Escape zooms out.',
			wholeCount('tree') > rowsOf('tree').length && ` The page holds the ${count(rowsOf('tree').length)} largest of ${count(wholeCount('tree'))} call paths.`),
	];
}

/** @param {Box} box */
function backgroundOfKind({ row }) {
	if (row.kind === 'root') return 'var(--soft)';
	if (row.kind !== 'code') return `var(--flame-${paletteOf(row.kind)})`;
	return `var(--flame-${row.system ? 'system' : row.inlined ? 'inlined' : 'code'})`;
}

export function flameView() {
	const graph = flameGraph({
		paths: pathsOf(rowsOf('tree'), (row) => row.total_s),
		background: backgroundOfKind,
		figure: (box) => percent(shareOfAll(box.total)),
		details: (box, isBottomUp) => [`${seconds(box.total)} s, ${percent(shareOfAll(box.total))} of all threads’ time`,
			!isBottomUp && box.own > 0 && `${seconds(box.own)} s in itself`],
	});
	return [card(unseen('Flame graph'), graph, legend([['flame-code', 'Your code'], ['flame-inlined', 'Inlined'], ['flame-system', 'System library'],
		...data.time_kinds.slice(1).map((/** @type {import('./data.js').Row} */ { kind, heading }) => [`flame-${paletteOf(kind)}`, heading]),
		['flame-state', 'Kernel, blocked or without a CPU']]))];
}
