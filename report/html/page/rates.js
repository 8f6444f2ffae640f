// Time against IPC, and the roofline.
import { describedColumns, routineColumn, routineHref, shareColumn, sourceHref } from './columns.js';
import { data, largest, rowsOf } from './data.js';
import { card, h, note } from './dom.js';
import { percent, placeOf, rate, shareOfAll } from './format.js';
import { decades, plot } from './plot.js';
import { chosen, switcher } from './state.js';
import { dataTable } from './table.js';

/** @typedef {import('./data.js').Row} Row */

const MOST_POINTS = 40;
const MOST_LABELS = 10;

function ipcTitle() {
	return data.run.ipc_estimated ? '~IPC' : 'IPC';
}

/**
 * @param {Row[]} rows
 * @param {(row: Row) => boolean} fits
 */
function hottestOf(rows, fits) {
	return rows.filter((row) => row.self_s > 0 && fits(row)).sort((a, b) => b.self_s - a.self_s).slice(0, MOST_POINTS);
}

/**
 * @param {Row} row a function or a loop
 * @param {number} index
 */
function pointOf(row, index) {
	const name = row.name ?? row.function;
	return {
		label: index < MOST_LABELS ? (!row.name && placeOf(row)) || name : '',
		href: (!row.name && sourceHref(row)) || routineHref(name, row.file),
		tip: [name, placeOf(row) || row.address, `${percent(shareOfAll(row.self_s))} of the time`,
			row.ipc > 0 && `${ipcTitle()} ${rate(row.ipc, row)}`, row.gflops > 0 && `${rate(row.gflops, row)} Gflop/s`,
			row.flops_per_byte > 0 && `${rate(row.flops_per_byte)} flops a byte`],
	};
}

function ipcCard() {
	/** @type {[string, string][]} */
	const subjects = [['functions', 'Functions'], ['loops', 'Loops']];
	const rows = hottestOf(rowsOf(chosen('of', subjects)), (row) => row.ipc > 0);
	if (data.run.counts === 'none') return card('Time against IPC', note('No IPC: this run has no counts. sample-run --count runs the command twice for them.'));
	const chart = rows.length > 0 && plot('Time against IPC',
		{ title: `${ipcTitle()}: instructions a cycle`, range: [0, Math.max(4, 1.1 * largest(rows, (row) => row.ipc))] },
		{ title: 'Own time, of all', range: [0, 1.12 * shareOfAll(rows[0].self_s)], format: (value) => `${value}%` });
	if (chart) {
		const points = rows.map((row, index) => ({ ...pointOf(row, index), x: row.ipc, y: shareOfAll(row.self_s), radius: 6 }));
		chart.points(points);
		chart.labelPoints(points);
	}
	return card('Time against IPC', h('div', { class: 'tools' }, switcher('of', subjects)),
		chart ? chart.element : note('None has enough samples for an IPC.'),
		note('Look at the top left first: much time, in which the CPU mostly waits.'));
}

/**
 * @param {Row[]} peaks
 * @param {Row[]} levels
 * @param {[number, number]} across
 * @param {number} floor
 */
function ceilingsOf(peaks, levels, across, floor) {
	const [peak, widest] = [largest(peaks, (roof) => roof.gflops), largest(levels, (roof) => roof.gb_per_s)];
	return [
		...peaks.map(({ name, gflops }) => ({
			label: `${name}: ${rate(gflops)} Gflop/s`, isTop: gflops === peak, ends: [[across[1], gflops], [Math.max(across[0], gflops / widest), gflops]],
		})),
		...levels.map(({ name, gb_per_s: bandwidth }) => ({
			label: `${name}: ${rate(bandwidth)} GB/s`, isTop: bandwidth === widest,
			ends: [Math.max(across[0], floor / bandwidth), Math.min(across[1], peak / bandwidth)].map((intensity) => [intensity, intensity * bandwidth]),
		})),
	];
}

function rooflineCard() {
	const hasCeilings = data.ceilings.length > 0;
	const all = hottestOf(rowsOf(hasCeilings ? 'roofline' : 'loops'), (row) => row.gflops > 0 && row.flops_per_byte > 0);
	if (!all.length) return card('Roofline', note('No loop has counted flops and enough samples. sample-run --count gives counts, and a longer run more samples.'));
	const precisions = [...new Set(all.map((row) => row.precision ?? 'double'))];
	/** @type {[string, string][]} */
	const choices = precisions.map((name) => [name, `Loops in ${name} precision`]);
	const precision = chosen('precision', choices);
	const rows = all.filter((row) => (row.precision ?? 'double') === precision);
	/** @type {Row[][]} */
	const [peaks, levels] = [precision, null].map((kind) => data.ceilings.filter((/** @type {Row} */ roof) => roof.precision === kind));
	const ridges = levels.map((level) => largest(peaks, (roof) => roof.gflops) / level.gb_per_s).filter(Boolean);
	const across = decades([...rows.map((row) => row.flops_per_byte), ...ridges]);
	const up = decades([...rows, ...peaks].map((row) => row.gflops));
	const chart = plot('Roofline', { title: 'Flops a byte loaded or stored', range: across, log: true }, { title: 'Gflop/s of one thread', range: up, log: true });
	const ceilings = peaks.length && levels.length ? ceilingsOf(peaks, levels, across, up[0]) : [];
	const points = rows.map((row, index) => ({
		...pointOf(row, index), x: row.flops_per_byte, y: row.gflops, radius: 4 + 8 * Math.sqrt(row.self_s / rows[0].self_s),
	}));
	for (const { ends, isTop } of ceilings) chart.line(ends, 'muted', !isTop);
	chart.points(points);
	for (const { ends, label } of ceilings) chart.labelLine(label, ends);
	chart.labelPoints(points);
	return card('Roofline', h('div', { class: 'tools' }, hasCeilings && switcher('precision', choices)), chart.element,
		ceilings.length > 0 && note(`Ceilings: ${ceilings.map(({ label }) => label.replace(':', '')).join(', ')}.`), note(
		'A larger circle is a loop with more time. Bytes are what instructions load and store, not what reaches memory. ',
		!hasCeilings && 'For the ceilings, run sample-machine -o FILE where the program ran, and give sample-report --html the option --machine FILE.'));
}

export function ratesView() {
	return [h('div', { class: 'pair' }, ipcCard(), rooflineCard()), rowsOf('roofline').length > 0 && card('Loops under their ceilings', dataTable({
		id: 'roofline', rows: rowsOf('roofline'), sort: 'self_s', first: 15,
		columns: [shareColumn('Self', 'self_s'), routineColumn('Function and loop', 'function', (row) => (row.file ? undefined : row.address)),
			...describedColumns('roofline')],
	}))];
}
