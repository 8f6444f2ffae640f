// Under the timeline: the functions in the selected span, and the longest waits.
import { numberColumn, paletteOf, routineColumn, secondsColumn, shareBar, shareColumn, totalColumn } from './columns.js';
import { rowsOf, sum, wholeCount } from './data.js';
import { card, h, note } from './dom.js';
import { count, duration, percent, plural, seconds } from './format.js';
import { go } from './state.js';
import { dataTable } from './table.js';
import { estimatedFunctionsIn, forStretches, tracks, rankName } from './timeline_model.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./timeline_model.js').Span} Span */

/**
 * As in the URL.
 * @param {Span} span
 */
export function spanText(span) {
	return span.map((time) => Number(time.toFixed(6))).join();
}

/** @param {Span} span */
function momentsIn(span) {
	let moments = 0;
	for (const track of tracks()) forStretches(track, span, (_, from, to) => (moments += (to - from) / track.slot));
	return Math.round(moments);
}

/** @param {Span | undefined} span */
export function spanCard(span) {
	if (!span) {
		return card('Functions in the whole run', dataTable({
			id: 'span', rows: rowsOf('functions'), whole: wholeCount('functions'), sort: 'self_s', first: 12,
			columns: [shareColumn('Self', 'self_s'), routineColumn('Function', 'name'), secondsColumn('self_s'), totalColumn()],
		}));
	}
	const functions = estimatedFunctionsIn(span);
	const all = sum(functions, (row) => row.self_s);
	// The tracks cannot tell when a function with less time than one moment ran.
	const rows = functions.filter((row) => row.total_s >= Math.min(tracks()[0].slot / 2, all / 100));
	return card(`Functions from ${seconds(span[0])} to ${seconds(span[1])} s`, dataTable({
		id: 'span', rows, sort: 'self_s', first: 12,
		tools: [h('span', { class: 'badge' }, 'Estimate')],
		columns: [
			{ key: 'self_s', title: 'Self', hint: 'As a share of the span', cell: (time, row) => shareBar((100 * time) / all, `${paletteOf(row.kind)}-0`, '~') },
			routineColumn('Function', 'name'),
			{ ...secondsColumn('self_s'), cell: (time) => `~${seconds(time)}` },
			{ ...totalColumn(), cell: (time) => `~${percent((100 * time) / all)}` },
		],
	}), note(`These are estimates, from ${plural(momentsIn(span), 'moment')} on `,
		wholeCount('tracks') > tracks().length ? `${tracks().length} of ${count(wholeCount('tracks'))} threads, which need not be typical` : plural(tracks().length, 'track'),
		'. The other views are of the whole run.'));
}

/** @param {Row} wait */
export function waitInWords(wait) {
	return h('p', { class: 'callout', role: 'status' },
		`${rankName(wait.rank)} waited ${duration(wait.wait_s)} in ${wait.call}${wait.path ? ` (${wait.path})` : ''} for ${rankName(wait.late_rank).toLowerCase()}.`,
		wait.late_track < 0 && ' That rank has no track here.', wait.why && ` The main cause of such waits: ${wait.why}`);
}

/**
 * @param {Row[]} waits
 * @param {Row | undefined} chosen
 * @param {Row | undefined} finding that they are limited to
 */
export function waitsCard(waits, chosen, finding) {
	return card(finding ? `Longest waits in ${finding.function}${finding.cause_rank >= 0 ? ` for rank ${finding.cause_rank}` : ''}` : 'Longest single waits',
		dataTable({
			id: 'waits', rows: waits, sort: 'wait_s', first: 12, marked: (wait) => wait === chosen,
			tools: [finding && h('button', { onclick: () => go({ finding: null }) }, 'Show all waits')],
			columns: [
				{
					key: 'wait_s', title: 'Waited',
					cell: (time, wait) => h('button', {
						id: `wait-${wait.number}`, class: 'link', title: 'Show it on the timeline', onclick: () => go({ wait: wait.number, zoom: null, span: null }),
					}, duration(time)),
				},
				routineColumn('Call', 'call', (wait) => wait.path),
				numberColumn('At', 'start_s', (time) => `${seconds(time)} s`),
				numberColumn('Rank', 'rank', String),
				numberColumn('Late rank', 'late_rank', String),
			],
		}));
}
