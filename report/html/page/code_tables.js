// The tables of functions, loops, classes, libraries, regions and OpenMP constructs.
import { nameColumn, numberColumn, rateColumns, secondsColumn, shareColumn, spreadColumns, totalColumn, workAmount } from './columns.js';
import { data, rowsOf, wholeCount } from './data.js';
import { card, note } from './dom.js';
import { count, seconds } from './format.js';
import { chosen, switcher } from './state.js';
import { dataTable } from './table.js';

/** @typedef {import('./table.js').Column} Column */

/**
 * @param {string} name of the table
 * @returns {Column[]}
 */
export function codeColumns(name) {
	/** @type {Record<string, Column[]>} */
	const own = {
		functions: [nameColumn('Function', 'name', (row) => (row.kind === 'code' && !row.file ? row.module : undefined)),
			numberColumn('Calls', 'calls', workAmount)],
		loops: [nameColumn('Function and loop', 'function', (row) => (row.file ? undefined : row.address)),
			numberColumn('Trips', 'trips', (value) => (value < 100 ? value.toFixed(1) : count(value)), 'The mean, of the machine loop')],
		classes: [nameColumn('Class or module', 'name'), numberColumn('MPI', 'mpi_s', seconds, 'Seconds in its MPI calls'),
			numberColumn('OpenMP', 'openmp_s', seconds, 'Seconds lost in its OpenMP constructs')],
		libraries: [nameColumn('Library, and the line that called it', 'module', (row) => `in ${row.function}`)],
		regions: [nameColumn('Region', 'name'), numberColumn('MPI', 'mpi_s', seconds, 'Seconds in its MPI calls'),
			numberColumn('Entries', 'entries', count)],
	};
	const [label, ...others] = own[name];
	return [shareColumn('Self', 'self_s'), label, secondsColumn('self_s'), totalColumn(), ...spreadColumns(),
		...rateColumns(rowsOf(name)), ...others];
}

export function codeTablesView() {
	/** @type {[string, string][]} */
	const all = [['functions', 'Functions'], ['loops', 'Loops'], ['classes', 'Classes'], ['libraries', 'Libraries'], ['regions', 'Regions']];
	const tables = all.filter(([name]) => name === 'functions' || wholeCount(name));
	const name = chosen('table', tables);
	return [card(null, dataTable({
		id: name, rows: rowsOf(name), whole: wholeCount(name), columns: codeColumns(name), sort: 'self_s',
		tools: [switcher('table', tables)],
	}), note(name === 'loops' ? 'A loop’s own time leaves out inner loops and calls. ' : '',
		name === 'functions' ? 'A function’s own time includes what was inlined into it. ' : '',
		data.run.ipc_estimated && '~ is from counted instructions at the measured clock rate.'))];
}

export function openmpView() {
	return [card('OpenMP constructs', dataTable({
		id: 'openmp', rows: rowsOf('openmp'), whole: wholeCount('openmp'), sort: 'wait_s',
		columns: [
			shareColumn('Lost', 'wait_s', 'openmp'),
			nameColumn('Construct', 'construct', (row) => row.function && `in ${row.function}`),
			{ ...secondsColumn('wait_s'), title: 'Waiting' },
			numberColumn('Working', 'work_s', seconds),
			numberColumn('Count', 'count', count),
			numberColumn('Imbalance', 'imbalance_s', seconds, 'Waiting for a thread with more work'),
			numberColumn('Locks', 'synchronisation_s', seconds, 'Synchronisation: waiting for a lock or a critical section'),
			numberColumn('Serial', 'limited_s', seconds, 'Limited parallelism: waiting for serial code'),
			numberColumn('Runtime', 'management_s', seconds, 'Management: the runtime’s own cost'),
			{
				key: 'threads', title: 'Waiting by thread', hint: 'The least and the most of any thread number, summed over the ranks',
				value: (row) => (row.threads.length > 1 ? Math.max(...waitsOfThreads(row)) : undefined),
				cell: (most, row) => `${seconds(Math.min(...waitsOfThreads(row)))} to ${seconds(most)}`,
			},
		],
	}), note('Times are seconds, summed over ranks and threads.'))];
}

/**
 * @param {import('./data.js').Row} construct
 * @returns {number[]}
 */
function waitsOfThreads(construct) {
	return construct.threads.map((/** @type {{wait_s: number}} */ thread) => thread.wait_s);
}
