// The tables of functions, loops, classes, libraries, regions and OpenMP constructs.
import { describedColumns, inRoutine, nameColumn, routineColumn, secondsColumn, shareColumn, spreadColumns, totalColumn } from './columns.js';
import { data, rowsOf, wholeCount } from './data.js';
import { card, note, unseen } from './dom.js';
import { seconds } from './format.js';
import { chosen, switcher } from './state.js';
import { dataTable } from './table.js';

/** @typedef {import('./table.js').Column} Column */

/**
 * @param {string} name of the table
 * @returns {Column[]}
 */
export function codeColumns(name) {
	const label = {
		functions: routineColumn('Function', 'name', (row) => (row.kind === 'code' && !row.file ? row.module : undefined)),
		loops: routineColumn('Function and loop', 'function', (row) => (row.file ? undefined : row.address)),
		classes: nameColumn('Class or module', 'name'),
		libraries: nameColumn('Library, and the line that called it', 'module', (row) => inRoutine(row.function, row.file)),
	}[name] ?? nameColumn('Region', 'name');
	return [shareColumn('Self', 'self_s'), label, secondsColumn('self_s'), totalColumn(), ...spreadColumns(), ...describedColumns(name)];
}

export function codeTablesView() {
	/** @type {[string, string][]} */
	const all = [['functions', 'Functions'], ['loops', 'Loops'], ['classes', 'Classes'], ['libraries', 'Libraries'], ['regions', 'Regions']];
	const tables = all.filter(([name]) => name === 'functions' || wholeCount(name));
	const name = chosen('table', tables);
	return [card(unseen(new Map(tables).get(name) ?? ''), dataTable({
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
			nameColumn('Construct', 'construct', (row) => inRoutine(row.function, row.file)),
			{ ...secondsColumn('wait_s'), title: 'Waiting' },
			...describedColumns('openmp'),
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
