// The first screen: the verdict, the findings with their evidence, and the hottest functions.
import { codeColumns } from './code_tables.js';
import { paletteOf, routineHref, sourceHref } from './columns.js';
import { data, rowsOf, wholeCount } from './data.js';
import { card, h, legend, note, paint, tile, warning } from './dom.js';
import { count, duration, placeOf, plural, seconds, shareOfAll } from './format.js';
import { hrefTo } from './state.js';
import { dataTable } from './table.js';
import { timelineStrip } from './timeline.js';
import { waitsOfFinding } from './timeline_model.js';

/** @typedef {import('./data.js').Row} Row */

function verdictCard() {
	const { run, _shows_efficiency: hasEfficiency, _efficiency_caveat: caveat } = data;
	/** @type {[colour: string, label: string, seconds: number][]} */
	const shares = data.shares.map((/** @type {Row} */ share) => [`${paletteOf(share.kind)}-${share.shade}`, share.name, share.time_s]);
	const [parallel, balance, communication] = rowsOf('efficiency').map((factor) => factor.efficiency_pct?.toFixed(0));
	const threads = data.fewest_threads < run.threads_per_rank ? `${data.fewest_threads}–${run.threads_per_rank}` : run.threads_per_rank;
	const segments = shares.map(([colour, label, time]) => {
		const segment = h('i', { ...paint(colour), title: `${label}: ${seconds(time)} s` });
		segment.style.flexGrow = String(shareOfAll(time));
		return segment;
	});
	return h('section', { class: 'card verdict', 'aria-label': 'Verdict' },
		tile(run.running ? 'Wall time so far' : 'Wall time', duration(run.wall_s), `${seconds(run.time_s)} s of threads’ time`),
		tile('Ranks × threads', `${count(data.selected_ranks)} × ${threads}`,
			data.selected_ranks < run.ranks ? `of ${plural(run.ranks, 'rank')}` : `on ${plural(run.hosts, 'host')}`),
		hasEfficiency && tile('Parallel efficiency', `${parallel}%`, `balance ${balance}% × communication ${communication}%`),
		h('div', { class: 'tile shares' }, h('span', {}, 'Where the time went'), h('div', { class: 'stacked' }, segments),
			legend(shares.map(([colour, label, time]) => [colour, `${label} ${shareOfAll(time).toFixed(0)}%`]))),
		hasEfficiency && caveat && note(caveat));
}

/**
 * Its best evidence comes first.
 * @param {Row} finding
 * @param {number} index
 * @returns {[label: string, href: string][]}
 */
function evidenceOf(finding, index) {
	const { _topic: topic, _in_mpi: isOfMpi, function: name = '' } = finding;
	const cause = { file: finding.cause_file, line: finding.cause_line };
	const isOfMachine = topic === 'cpus';
	const isOfOpenmp = topic === 'openmp';
	const hasTracks = wholeCount('tracks') > 0;
	/** @type {[string, string | false | undefined][]} */
	const links = [
		['Ranks', isOfMachine && hrefTo('ranks')],
		[placeOf(finding), sourceHref(finding)],
		[`Cause: ${placeOf(cause)}`, sourceHref(cause)],
		['The routine that caused it', !sourceHref(cause) && routineHref(finding.cause_function, cause.file)],
		['The waits on the timeline', hasTracks && waitsOfFinding(finding).length > 0 && hrefTo('timeline', { finding: index + 1 })],
		['Timeline', hasTracks && (isOfOpenmp || isOfMachine) && hrefTo('timeline')],
		['MPI calls', isOfMpi && hrefTo('mpi', { 'mpi-find': name })],
		['OpenMP constructs', isOfOpenmp && hrefTo('openmp')],
		['Ranks', topic === 'balance' && hrefTo('ranks')],
		['Callers', !isOfMpi && !isOfOpenmp && routineHref(name, finding.file)],
		['I/O', topic === 'io' && wholeCount('io') > 0 && hrefTo('io')],
		['Memory', topic === 'memory' && hrefTo('memory')],
		['IPC and roofline', topic === 'rates' && hrefTo('rates')],
	];
	const found = links.flatMap(([label, href]) => (href ? [/** @type {[string, string]} */ ([label, href])] : []));
	return found.length ? found : [['Functions', hrefTo('tables')]];
}

/**
 * @param {Row} finding
 * @param {number} index
 */
export function findingItem(finding, index) {
	const evidence = evidenceOf(finding, index);
	return h('li', {},
		h('strong', { class: 'gain', title: `It could win back ${seconds(finding.severity_s)} s of all threads’ time` },
			`${finding.estimated ? '~' : ''}${finding.severity_pct.toFixed(0)}%`),
		h('div', {},
			h('a', { class: 'what', href: evidence[0][1] }, finding.what),
			h('p', {}, finding.why && `${finding.why} `, h('em', {}, finding.advice))),
		h('div', { class: 'chips' }, evidence.map(([label, href]) => h('a', { href }, label))));
}

export function overviewView() {
	const findings = rowsOf('findings');
	return [
		...[...data.endings, ...data.warnings].map(warning),
		verdictCard(),
		card('What could win time back', findings.length
			? h('ol', { class: 'findings' }, findings.map(findingItem))
			: note('Nothing was found that could win back 2% of the time.')),
		rowsOf('tracks').length > 0 && card(h('a', { href: hrefTo('timeline') }, 'Over time'), timelineStrip()),
		card(h('a', { href: hrefTo('tables') }, 'Hottest functions'), dataTable({
			id: 'hottest', plain: true, columns: codeColumns('functions'), sort: 'self_s',
			rows: rowsOf('functions').filter((row) => row.self_s > 0).sort((a, b) => b.self_s - a.self_s).slice(0, 10),
		})),
		h('footer', {}, [data.run.command, ...data.method].map((text) => note(text))),
	];
}
