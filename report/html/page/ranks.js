// Each rank's time, and the factors of the parallel efficiency.
import { describedColumns, paletteOf, shareBar } from './columns.js';
import { data, largest, rowsOf, sum, wholeCount } from './data.js';
import { card, h, legend, note, svg, withTip } from './dom.js';
import { seconds } from './format.js';
import { linearTicks, plot } from './plot.js';
import { dataTable } from './table.js';

/** @typedef {import('./data.js').Row} Row */

const MOST_BARS = 128;

/** @param {Row[]} ranks */
function ranksChart(ranks) {
	/** @type {[key: string, colour: string, label: string][]} */
	const kinds = data.time_kinds.map((/** @type {Row} */ { key, kind, heading }) => [key, `${paletteOf(kind)}-0`, heading]);
	const parts = kinds.filter(([key]) => ranks.some((rank) => rank[key] > 0));
	const width = Math.ceil(ranks.length / MOST_BARS);
	// A mean would hide the one rank that all others wait for.
	const bars = Array.from({ length: Math.ceil(ranks.length / width) }, (_, index) =>
		ranks.slice(index * width, (index + 1) * width).reduce((most, rank) => (rank.compute_s > most.compute_s ? rank : most)));
	const chart = plot('Time of each rank', {
		title: 'Rank', range: [-0.5, bars.length - 0.5], format: (index) => String(ranks[index * width].rank),
		ticks: bars.length > 1 ? linearTicks([0, bars.length - 1], Math.min(8, bars.length - 1)) : [0],
	}, { title: 'Seconds of its threads', range: [0, 1.05 * largest(bars, (rank) => sum(parts, ([key]) => rank[key])) || 1] });
	bars.forEach((rank, index) => {
		const half = Math.min((chart.x(1) - chart.x(0)) * 0.42, 40);
		const lines = [`Rank ${rank.rank}`, ...parts.map(([key, , label]) => `${label} ${seconds(rank[key] ?? 0)} s`)];
		let floor = 0;
		chart.element.append(svg('g', { role: 'img', 'aria-label': lines.join(', '), ...withTip(() => lines) },
			parts.map(([key, colour]) => svg('rect', {
				x: chart.x(index) - half, width: 2 * half, y: chart.y((floor += rank[key] ?? 0)), height: chart.y(0) - chart.y(rank[key] ?? 0),
				style: { fill: `var(--${colour})` },
			}))));
	});
	return card('Time of each rank', chart.element, legend(parts.map(([, colour, label]) => [colour, label])),
		note('Time in the kernel, blocked or without a CPU is left out, except inside calls. ', width > 1 && `Each bar is the one of ${width} neighbours that computed longest.`));
}

function efficiencyCard() {
	const factors = rowsOf('efficiency').filter((factor) => factor.efficiency_pct !== undefined);
	return factors.length > 0 && card('Parallel efficiency', h('table', { class: 'factors' }, h('tbody', {}, factors.map((factor) => h('tr', {},
		h('td', { class: factor.depth ? 'text inner' : 'text outer' }, factor.title),
		h('td', {}, shareBar(factor.efficiency_pct, 'code-0')), h('td', { class: 'text remark' }, factor.meaning))))),
	note('Each is the product of those under it. ', data._efficiency_caveat));
}

export function ranksView() {
	const rows = rowsOf('ranks');
	const ranks = rows.filter((row) => row.rank !== undefined);
	return [h('div', { class: 'pair' }, ranks.length > 0 && ranksChart(ranks), efficiencyCard()), card('Ranks', dataTable({
		id: 'ranks', rows, whole: wholeCount('ranks'), sort: '-rank', first: 32, columns: describedColumns('ranks'),
	}))];
}
