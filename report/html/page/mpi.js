// MPI's call sites and waits, the communication matrix, and the sizes of messages.
import { describedColumns, inRoutine, nameColumn, numberColumn, routineColumn, secondsColumn, shareBar, shareColumn, spreadColumns } from './columns.js';
import { data, groupBy, largest, rowsOf, sum, wholeCount } from './data.js';
import { card, h, hideTip, note, showTip, svg } from './dom.js';
import { FORMATS, amount, binaryBytes, bytes, count } from './format.js';
import { checked, chosen, param, go, switcher } from './state.js';
import { dataTable } from './table.js';

/** @typedef {import('./data.js').Row} Row */

/** @param {number} bin */
function ranksIn(bin) {
	const [first, last] = [bin * data.ranks_a_bin, Math.min((bin + 1) * data.ranks_a_bin, data.run.ranks) - 1];
	return first === last ? `${first}` : `${first}–${last}`;
}

/**
 * @param {string} measure
 * @param {(value: number) => string} format
 */
function matrixChart(measure, format) {
	const cells = rowsOf('matrix');
	const bins = Math.ceil(data.run.ranks / data.ranks_a_bin);
	const [edge, size] = [56, 384];
	const pitch = size / bins;
	const most = largest(cells, (cell) => cell[measure]) || 1;
	const labelled = Array.from({ length: bins }, (_, bin) => bin).filter((bin) => bin % Math.ceil(bins / 8) === 0);
	const depth = (/** @type {Row} */ cell) => 0.15 + (0.85 * cell[measure]) / most;
	const area = svg('rect', {
		x: edge, y: edge, width: size, height: size, class: 'frame', onpointerleave: hideTip,
		onpointermove: (event) => {
			const box = area.getBoundingClientRect();
			const [from, to] = [(event.clientY - box.top) / box.height, (event.clientX - box.left) / box.width]
				.map((part) => Math.min(Math.max(Math.floor(part * bins), 0), bins - 1));
			const cell = cells.find((other) => other.from === from && other.to === to);
			showTip(event, [`From ${ranksIn(from)} to ${ranksIn(to)}`, cell ? `${bytes(cell.bytes)} in ${count(cell.messages)} messages` : 'Nothing']);
		},
	});
	return [svg('svg', { class: 'plot matrix', viewBox: `0 0 ${edge + size + 2} ${edge + size + 2}`, role: 'img', 'aria-label': 'Communication matrix' },
		svg('text', { x: edge + size / 2, y: 22, 'text-anchor': 'middle' }, 'To rank'),
		svg('text', { transform: `translate(12 ${edge + size / 2}) rotate(-90)`, 'text-anchor': 'middle' }, 'From rank'),
		labelled.flatMap((bin) => [
			svg('text', { x: edge + (bin + 0.5) * pitch, y: edge - 8, 'text-anchor': 'middle' }, `${bin * data.ranks_a_bin}`),
			svg('text', { x: edge - 6, y: edge + (bin + 0.5) * pitch + 4, 'text-anchor': 'end' }, `${bin * data.ranks_a_bin}`)]),
		cells.map((cell) => svg('rect', { class: 'cell', x: edge + cell.to * pitch, y: edge + cell.from * pitch, width: pitch, height: pitch, 'fill-opacity': depth(cell) })),
		bins <= 6 && cells.map((cell) => svg('text', {
			class: 'label', x: edge + (cell.to + 0.5) * pitch, y: edge + (cell.from + 0.5) * pitch + 4, 'text-anchor': 'middle',
		}, format(cell[measure]))),
		area),
	h('div', { class: 'legend' }, h('span', {}, '0', h('i', { class: 'ramp' }), format(most)))];
}

function matrixCard() {
	const moved = sum(rowsOf('mpi').filter((row) => row.collective), (row) => row.bytes);
	const besides = moved > 0 && `Collectives moved ${bytes(moved)}. `;
	if (!rowsOf('matrix').length) return card('Who sent to whom', note('No point-to-point messages within an MPI job were recorded. ', besides));
	/** @type {[string, string][]} */
	const views = [['bytes', 'Bytes'], ['messages', 'Messages'], ['table', 'As a table']];
	const measure = chosen('matrix', views);
	const tools = [switcher('matrix', views)];
	return card('Who sent to whom', measure === 'table'
		? dataTable({
			id: 'pairs', sort: 'bytes', first: 12, tools,
			rows: rowsOf('matrix').map((cell) => ({ ...cell, name: `${ranksIn(cell.from)} to ${ranksIn(cell.to)}` })),
			columns: [nameColumn('Ranks', 'name'), numberColumn('Bytes', 'bytes', bytes), numberColumn('Messages', 'messages', count)],
		})
		: [h('div', { class: 'tools' }, tools), ...matrixChart(measure, measure === 'bytes' ? bytes : amount)],
	note('Point-to-point messages', data.run.scope && ' of the whole run', '. ', besides,
		data.ranks_a_bin > 1 && `Each cell is the sum of ${data.ranks_a_bin} × ${data.ranks_a_bin} ranks.`));
}

function sizesCard() {
	const calls = [...new Set(rowsOf('sizes').map((row) => row.call))].sort();
	const only = checked('call', calls.find((call) => call === param('call')));
	const sizes = rowsOf('sizes').filter((row) => !only || row.call === only);
	const rows = [...groupBy(sizes, (row) => row.from_bytes)].map(([from, group]) => ({
		from, messages: sum(group, (row) => row.messages), bytes: sum(group, (row) => row.bytes),
	}));
	/** @type {(title: string, key: 'messages' | 'bytes', format: (value: number) => string) => import('./table.js').Column[]} */
	const both = (title, key, format) => [numberColumn(title, key, format), {
		key: `${key}-share`, title: 'Share', value: (row) => row[key],
		cell: (value) => shareBar((100 * value) / (sum(rows, (row) => row[key]) || 1), key === 'bytes' ? 'code-0' : 'mpi-0'),
	}];
	return card('Message sizes', dataTable({
		id: 'sizes', rows, sort: 'from', plain: true, first: 64,
		tools: [h('select', { id: 'call', 'aria-label': 'Call', onchange: (event) => go({ call: event.target.value }) },
			h('option', { value: '' }, 'All calls'), calls.map((call) => h('option', { selected: call === only }, call)))],
		columns: [
			{ key: 'from', title: 'Size from', hint: 'To under twice that', kind: 'text', cell: binaryBytes },
			...both('Count', 'messages', count), ...both('Bytes', 'bytes', bytes),
		],
	}), sizes.some((row) => row.collective) && note('A collective counts once a call, with its bytes for all peers.'),
	wholeCount('sizes') > rowsOf('sizes').length && note('Of the costliest call sites only.'));
}

/** @param {Row} row its routine, and the callers of its line */
function callersOf(row) {
	return h('span', {}, inRoutine(row.caller, row.file), row.file ? row._callers.map((/** @type {string} */ place) => ` <- ${place}`) : row.address && ` at ${row.address}`);
}

/** @param {Row} row */
function callersAndCause(row) {
	return h('span', {}, callersOf(row), ' ', h('span', { class: 'cause' }, row.why));
}

export function mpiView() {
	return [
		card('Call sites', dataTable({
			id: 'mpi', rows: rowsOf('mpi'), whole: wholeCount('mpi'), sort: 'time_s', first: 10,
			columns: [shareColumn('Time', 'time_s', 'mpi'), routineColumn('Call, site and main callers', 'call', callersOf), secondsColumn('time_s'),
				...describedColumns('mpi'), ...spreadColumns()],
		})),
		h('div', { class: 'pair' }, matrixCard(), sizesCard()),
		rowsOf('waits').length > 0 && card('Why ranks waited', dataTable({
			id: 'causes', rows: rowsOf('waits'), whole: wholeCount('waits'), sort: 'wait_s', first: 10,
			columns: [shareColumn('Waiting', 'wait_s', 'mpi'), routineColumn('Call and cause', 'call', callersAndCause), { ...secondsColumn('wait_s'), cell: FORMATS.wait },
				...describedColumns('waits'),
				{ key: 'kind', title: 'Kind', kind: 'text', isBroad: true, cell: (kind, row) => kind.replaceAll('_', ' ') + (row.sporadic ? ', sporadic' : '') }],
		})),
	];
}
