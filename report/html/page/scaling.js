// How the speed-up, the efficiency and the worst functions' losses go with the size of the job.
import { data, largest, rowsOf } from './data.js';
import { card, h, legend, note } from './dom.js';
import { count, duration, percent, rate, shortName } from './format.js';
import { plot } from './plot.js';

const PLOT_WIDTH = 420;
const LOSS_COLOURS = ['mpi-0', 'code-0', 'code-2', 'mpi-1', 'code-1'];

/** @returns {import('./plot.js').Axis} */
function sizeAxis() {
	return { title: 'Threads in all', log: true, range: [data.workers[0] / 1.15, data.workers.at(-1) * 1.15], ticks: data.workers, format: count };
}

/**
 * @param {import('./plot.js').Plot} chart
 * @param {(number | null)[]} values by size
 * @param {string} colour
 * @param {(value: number) => string} format
 * @param {string} [name] of one among several, whose values are then not written out
 */
function drawSeries(chart, values, colour, format, name) {
	const points = values.flatMap((y, side) => (y === null ? [] : [{
		x: data.workers[side], y, colour,
		label: name ? '' : format(y),
		tip: [name ?? data.descriptions[side], `${format(y)} with ${count(data.workers[side])} threads`, `Wall time ${duration(data.wall_s[side])}`],
	}]));
	chart.line(points.map(({ x, y }) => [x, y]), colour);
	chart.points(points);
}

function speedupCard() {
	const ideal = data.workers.at(-1) / data.workers[0];
	const values = [1, ideal, ...data.speedup.filter(Boolean)];
	const chart = plot('Speed-up', sizeAxis(), {
		title: data.scaling === 'weak' ? 'Scaled speed-up' : 'Speed-up', log: true, range: [Math.min(...values) / 1.15, Math.max(...values) * 1.15],
		ticks: data.workers.map((/** @type {number} */ workers) => workers / data.workers[0]), format: (value) => `${Number(value.toFixed(1))}×`,
	}, PLOT_WIDTH);
	chart.line([[data.workers[0], 1], [data.workers.at(-1), ideal]], 'muted', true);
	drawSeries(chart, data.speedup.map((/** @type {number} */ value) => value || null), 'code-0', (value) => `${rate(value)}×`);
	return card('Speed-up', chart.element, note('The dashed line is perfect scaling.'));
}

function scalingEfficiencyCard() {
	const chart = plot('Efficiency', sizeAxis(), {
		title: 'Efficiency', range: [0, 1.1 * Math.max(100, largest(data.efficiency_pct, Number))], format: (value) => `${value}%`,
	}, PLOT_WIDTH);
	chart.line([[data.workers[0], 100], [data.workers.at(-1), 100]], 'muted', true);
	drawSeries(chart, data.efficiency_pct, 'code-0', (value) => `${value.toFixed(0)}%`);
	return card('Efficiency', chart.element);
}

function lossesCard() {
	const worst = rowsOf('functions').filter((row) => row.loss_pct >= 0.5).slice(0, LOSS_COLOURS.length);
	if (!worst.length) return card('Loss by function', note('No function loses 0.5% of the time.'));
	const losses = worst.flatMap((row) => row.losses_pct).map(Number);
	const chart = plot('Loss by function', sizeAxis(), {
		title: 'Loss, of the time at that size', range: [1.1 * Math.min(0, ...losses), 1.1 * Math.max(...losses)], format: (value) => `${value}%`,
	}, PLOT_WIDTH);
	worst.forEach((row, index) => drawSeries(chart, row.losses_pct, LOSS_COLOURS[index], percent, row.name));
	return card('Loss by function', chart.element, legend(worst.map((row, index) => [LOSS_COLOURS[index], shortName(row.name)])));
}

export function scalingCards() {
	return h('div', { class: 'pair triple' }, speedupCard(), scalingEfficiencyCard(), lossesCard());
}
