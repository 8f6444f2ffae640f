// How the speed-up, the efficiency and the worst functions' losses go with the size of the job.
import { paletteOf } from './columns.js';
import { data, largest, rowsOf } from './data.js';
import { card, h, legend, note } from './dom.js';
import { count, duration, percent, rate, shortName } from './format.js';
import { plot } from './plot.js';

const PLOT_WIDTH = 420;
const MOST_LOSSES = 5;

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
	chart.labelPoints(points);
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
	const worst = rowsOf('functions').filter((row) => row.loss_pct >= 0.5).slice(0, MOST_LOSSES);
	if (!worst.length) return card('Loss by function', note('No function loses 0.5% of the time.'));
	const losses = worst.flatMap((row) => row.losses_pct).map(Number);
	const chart = plot('Loss by function', sizeAxis(), {
		title: 'Loss, of the time at that size', range: [1.1 * Math.min(0, ...losses), 1.1 * Math.max(...losses)], format: (value) => `${value}%`,
	}, PLOT_WIDTH);
	const colours = worst.map((row, index) => {
		const palette = paletteOf(row.kind);
		const shade = worst.slice(0, index).filter((other) => paletteOf(other.kind) === palette).length;
		return `${palette}-${shade < 3 || palette === 'code' ? shade : 'other'}`;
	});
	worst.forEach((row, index) => drawSeries(chart, row.losses_pct, colours[index], percent, row.name));
	return card('Loss by function', chart.element, legend(worst.map((row, index) => [colours[index], shortName(row.name)])));
}

export function scalingCards() {
	return h('div', { class: 'pair triple' }, speedupCard(), scalingEfficiencyCard(), lossesCard());
}
