// The timeline's view: zooming, selecting a span, and the pointer's tip.
import { data, rowsOf, wholeCount } from './data.js';
import { breakable, card, h, hideTip, legend, note, paint, showTip, unseen, warning } from './dom.js';
import { count, duration, placeOf, shortName } from './format.js';
import { checked, go, hrefTo, param } from './state.js';
import { GUTTER, drawTimeline, drawnWidth, layoutOf } from './timeline_canvas.js';
import { functionsIn, tracks, longestWaits, rankName, shades, spanOfWait, stops, waitsOfFinding, wholeSpan } from './timeline_model.js';
import { spanCard, spanText, waitInWords, waitsCard } from './timeline_tables.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./timeline_model.js').Span} Span */
/** @typedef {import('./timeline_canvas.js').Scene} Scene */

const MOST_ARROWS = 24;

/**
 * @param {string} key
 * @returns {Span | undefined}
 */
function spanParam(key) {
	const [from, to] = param(key).split(',').map(Number);
	/** @type {Span} */
	const span = [Math.max(from, 0), Math.min(to, wholeSpan()[1])];
	return checked(key, span[1] - span[0] >= 1e-6 ? span : undefined);
}

/**
 * @param {Span} zoom
 * @param {number} factor on its length
 * @param {number} shift in lengths
 */
function moveZoom([from, to], factor, shift) {
	const end = wholeSpan()[1];
	const length = Math.min(Math.max((to - from) * factor, 1e-4), end);
	const start = Math.min(Math.max((from + to - length) / 2 + shift * length, 0), end - length);
	go({ zoom: length < end ? spanText([start, start + length]) : null });
}

/**
 * A canvas that is drawn whenever it gets a width.
 * @param {Scene} scene
 * @param {() => void} drawn
 */
function timelineCanvas(scene, drawn = () => {}) {
	const canvas = h('canvas', { style: { height: `${layoutOf(scene).height}px` } });
	const observer = new ResizeObserver(() => {
		if (!canvas.isConnected) return observer.disconnect();
		drawTimeline(canvas, scene);
		drawn();
	});
	observer.observe(canvas);
	return canvas;
}

/** The sum of all tracks, as a link to them. */
export function timelineStrip() {
	return [
		h('a', { class: 'timeline', href: hrefTo('timeline'), 'aria-label': 'Open the timeline' },
			timelineCanvas({ zoom: wholeSpan(), withTracks: false, waits: [], only: '' })),
		legend(shades().all.map(({ name, colour }) => [colour, shortName(name)])),
		wholeCount('tracks') > tracks().length && note(`From ${tracks().length} of ${count(wholeCount('tracks'))} threads.`),
	];
}

/**
 * @param {number} index of a track
 * @param {Span} span of the pixels under the pointer
 */
function waitAt(index, [from, to]) {
	return longestWaits().find((wait) => wait.track === index && wait.start_s <= to && spanOfWait(wait)[1] >= from);
}

/**
 * @param {number} index of a track, or below 0 for their sum
 * @param {Span} span
 */
function tipAt(index, span) {
	const track = tracks()[index];
	const [most] = functionsIn(track ? [track] : tracks(), span);
	const wait = index >= 0 ? waitAt(index, span) : undefined;
	return [
		most?.name ?? 'Not known',
		most && (most.kind === 'code' ? placeOf(most) : rowsOf('stacks')[most.stack].path),
		`${track?.label ?? 'Most of all tracks'}, at ${duration(span[0])}`,
		wait && `Waited ${duration(wait.wait_s)} in ${wait.call} for ${rankName(wait.late_rank).toLowerCase()}. Click to see why.`,
	];
}

/**
 * @param {Scene} scene
 * @param {Span | undefined} span
 */
function interactiveTracks(scene, span) {
	const { zoom } = scene;
	const { top, pitch } = layoutOf(scene);
	const shade = h('div', { class: 'selection' });
	const canvas = timelineCanvas(scene, () => select(span));
	const perPixel = () => (zoom[1] - zoom[0]) / drawnWidth(canvas);
	const inZoom = (/** @type {number} */ time) => Math.min(Math.max(time, zoom[0]), zoom[1]);
	const timeAt = (/** @type {PointerEvent} */ event) => inZoom(zoom[0] + (event.clientX - canvas.getBoundingClientRect().left - GUTTER) * perPixel());
	const trackAt = (/** @type {PointerEvent} */ event) => Math.floor((event.clientY - canvas.getBoundingClientRect().top - top) / pitch);
	/** @type {(a: number, b: number) => Span} */
	const between = (a, b) => [Math.min(a, b), Math.max(a, b)];
	const select = (/** @type {Span | undefined} */ shown) => {
		const [left, right] = (shown ?? [0, 0]).map((time) => (inZoom(time) - zoom[0]) / perPixel());
		shade.hidden = left === right;
		shade.style.left = `${GUTTER + left}px`;
		shade.style.width = `${right - left}px`;
	};
	/** @type {number | undefined} */
	let anchor;
	/** @type {Record<string, () => void>} */
	const keys = {
		'+': () => moveZoom(zoom, 0.5, 0),
		'-': () => moveZoom(zoom, 2, 0),
		ArrowLeft: () => moveZoom(zoom, 1, -0.25),
		ArrowRight: () => moveZoom(zoom, 1, 0.25),
		Enter: () => go({ span: spanText(zoom), wait: null }),
		Escape: () => go({ span: null, zoom: null, wait: null }),
	};
	const area = h('div', {
		class: 'timeline', id: 'tracks', tabindex: 0, role: 'application',
		'aria-label': 'Timeline. Plus and minus zoom, the arrow keys pan, Enter selects what is in view, and Escape resets.',
		onkeydown: (event) => {
			if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
			event.preventDefault();
			keys[event.key]();
		},
		onpointerdown: (event) => {
			if (event.button) return;
			anchor = timeAt(event);
			area.setPointerCapture(event.pointerId);
			hideTip();
		},
		onpointermove: (event) => (anchor === undefined
			? showTip(event, tipAt(trackAt(event), [timeAt(event), timeAt(event) + perPixel()]))
			: select(between(anchor, timeAt(event)))),
		onpointerup: (event) => {
			if (anchor === undefined) return;
			const dragged = between(anchor, timeAt(event));
			const isClick = dragged[1] - dragged[0] < 4 * perPixel();
			const wait = isClick && trackAt(event) >= 0 ? waitAt(trackAt(event), [anchor - perPixel(), anchor + perPixel()]) : undefined;
			anchor = undefined;
			select(span);
			go({ span: isClick ? null : spanText(dragged), wait: wait?.number, zoom: param('zoom') || (param('wait') && spanText(zoom)) });
		},
		onpointercancel: () => {
			anchor = undefined;
			select(span);
		},
		onpointerleave: hideTip,
	}, canvas, shade);
	return area;
}

/**
 * @param {Span} zoom
 * @param {Span | undefined} span
 */
function timelineTools(zoom, span) {
	const isWhole = zoom[1] - zoom[0] >= wholeSpan()[1];
	/** @type {(id: string, label: string, works: unknown, act: () => void) => HTMLElement} */
	const button = (id, label, works, act) => h('button', { id, disabled: !works, onclick: act }, label);
	const [from, to] = ['From', 'To'].map((label, index) => h('input', {
		type: 'number', id: `span-${label.toLowerCase()}`, 'aria-label': `${label}, in seconds`, min: 0, step: 'any',
		value: span && Number(span[index].toFixed(4)), placeholder: Number(wholeSpan()[index].toFixed(2)),
	}));
	return h('div', { class: 'tools' },
		button('zoom-in', 'Zoom in', true, () => moveZoom(zoom, 0.5, 0)),
		button('zoom-out', 'Zoom out', !isWhole, () => moveZoom(zoom, 2, 0)),
		button('zoom-span', 'Zoom to the span', span, () => moveZoom(span ?? zoom, 1.1, 0)),
		button('zoom-reset', 'Reset', span || !isWhole, () => go({ zoom: null, span: null, wait: null })),
		h('form', {
			onsubmit: (event) => {
				event.preventDefault();
				go({ span: spanText([Number(from.value), Number(to.value || wholeSpan()[1])]), wait: null });
			},
		}, 'Span', from, 'to', to, 's', h('button', { id: 'span-select' }, 'Select')));
}

function aboutTracks() {
	const slot = Math.max(...tracks().map((track) => track.slot));
	return note('Drag to select a span. ', longestWaits().length > 0 && 'Click a wait to see its cause: an arrow comes from the rank that was late. ',
		`A track has a moment every ${duration(slot)} or less; long MPI calls and OpenMP’s waits are timed, and code is sampled at ${data.run.rate_hz} Hz.`,
		wholeCount('tracks') > tracks().length && ` These are ${tracks().length} of ${count(wholeCount('tracks'))} threads: ` +
			'the first threads of the ranks that failed or are in the longest waits, and of evenly spaced others. sample-report --html FILE --rank LIST shows any.');
}

function aboutStops() {
	const [first] = stops();
	return first && h('p', { class: 'callout' },
		`${tracks()[first.track].label} ${first.how} at ${duration(first.at)}. A red bar shows where the record of a process that stopped ends.`);
}

export function timelineView() {
	const finding = checked('finding', rowsOf('findings').find((row, index) => index + 1 === Number(param('finding')) && waitsOfFinding(row).length));
	const waits = finding ? waitsOfFinding(finding) : longestWaits();
	const wait = checked('wait', longestWaits()[Number(param('wait')) - 1]);
	const span = wait ? spanOfWait(wait) : spanParam('span');
	/** @type {Span} */
	const zoom = spanParam('zoom') ?? (wait
		? [Math.max(0, wait.start_s - 3 * wait.wait_s), Math.min(wait.start_s + 4 * wait.wait_s, Math.max(wholeSpan()[1], spanOfWait(wait)[1]))]
		: wholeSpan());
	const inView = waits.filter((other) => other.track >= 0 && other.start_s < zoom[1] && spanOfWait(other)[1] > zoom[0]);
	// An arrow on each of many steady waits would hide the tracks.
	const outstanding = inView.slice(0, MOST_ARROWS).filter((other) => other.wait_s >= inView[0].wait_s / 4 &&
		(inView.length <= MOST_ARROWS || other === inView[0] || other.wait_s > 1.5 * inView[MOST_ARROWS].wait_s));
	const only = checked('only', shades().all.find(({ name }) => name === param('only')))?.name ?? '';
	const scene = { zoom, withTracks: true, only, waits: wait ? [wait].filter(({ track }) => track >= 0) : outstanding };
	return [
		...data.endings.map(warning),
		card(unseen('Timeline'), timelineTools(zoom, span), interactiveTracks(scene, span),
			h('div', { class: 'legend' }, shades().all.map(({ name, colour }, index) => h('button', {
				id: `shade-${index}`, title: `Show only ${name}`, 'aria-pressed': String(name === only),
				onclick: () => go({ only: name === only ? null : name }),
			}, h('i', paint(colour)), h('span', {}, breakable(shortName(name)))))),
			wait && waitInWords(wait), aboutStops(), aboutTracks()),
		h('div', { class: 'pair' }, spanCard(span), waits.length > 0 && waitsCard(waits, wait, finding)),
	];
}
