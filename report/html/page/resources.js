// Calls on files, and memory.
import { describedColumns, inRoutine, routineColumn, secondsColumn, shareColumn, spreadColumns } from './columns.js';
import { data, largest, rowsOf, wholeCount } from './data.js';
import { card, h, legend, note } from './dom.js';
import { bytes } from './format.js';
import { plot } from './plot.js';
import { dataTable } from './table.js';

/** @typedef {import('./data.js').Row} Row */

const LINE_COLOURS = ['code-0', 'mpi-0', 'openmp-0', 'calls-0'];

export function ioView() {
	return [card('Calls on files', dataTable({
		id: 'io', rows: rowsOf('io'), whole: wholeCount('io'), sort: 'time_s',
		columns: [shareColumn('Time', 'time_s', 'io'), routineColumn('Call', 'call', (row) => inRoutine(row.function, row.file)), secondsColumn('time_s'),
			...describedColumns('io'), ...spreadColumns()],
	}))];
}

function residentCard() {
	/** @type {Row[]} */
	const ranks = data.resident.filter((/** @type {Row} */ rank) => rank.readings?.length);
	if (!ranks.length) return card('Resident memory', note('It was not measured over time.'));
	const chart = plot('Resident memory over time',
		{ title: 'Seconds', range: [0, largest(ranks, (rank) => rank.readings.at(-1)[0]) || 1] },
		{ title: 'MB', range: [0, 1.05e-6 * largest(ranks, (rank) => rank.peak_bytes) || 1] });
	const colour = (/** @type {number} */ index) => LINE_COLOURS[index] ?? 'muted';
	for (const [index, rank] of [...ranks.entries()].reverse())
		chart.line(rank.readings.map((/** @type {number[]} */ [at, size]) => [at, size / 1e6]), colour(index));
	return card('Resident memory', chart.element,
		legend(ranks.slice(0, LINE_COLOURS.length).map((rank, index) => [colour(index), `Rank ${rank.rank}: ${bytes(rank.peak_bytes)} at most`])),
		ranks.length < data.selected_ranks && note(`These are the ${ranks.length} ranks with the highest peaks.`));
}

function faultsCard() {
	return card('Lines that touch new pages', data.page_faults.length ? dataTable({
		id: 'faults', rows: data.page_faults, sort: 'fault_s', first: 10,
		columns: [routineColumn('Function', 'function'), ...describedColumns('page_faults')],
	}) : note('No page fault was sampled.'));
}

export function memoryView() {
	return [h('div', { class: 'pair' }, residentCard(), faultsCard()), card('Lines that allocate', wholeCount('memory') ? dataTable({
		id: 'memory', rows: rowsOf('memory'), whole: wholeCount('memory'), sort: 'peak_bytes',
		columns: [routineColumn('Function', 'function'), ...describedColumns('memory')],
	}) : note('sample-run --memory shows them.'))];
}
