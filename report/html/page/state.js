// All that the page shows follows from its URL's fragment.
import { h } from './dom.js';
import { enterEntry } from './positions.js';

/** @typedef {Record<string, string | number | null | undefined>} Changes an empty value removes its key */

/** @param {string} key */
export function param(key) {
	return new URLSearchParams(location.hash.slice(1)).get(key) ?? '';
}

/**
 * The keys whose values the view could not use. main.js says so.
 * @type {Set<string>}
 */
export const refusedKeys = new Set();

/**
 * Passes on what a key's value stands for, and notes if that is nothing.
 * @template T
 * @param {string} key
 * @param {T | undefined} meaning
 */
export function checked(key, meaning) {
	if (param(key) && meaning === undefined) refusedKeys.add(key);
	return meaning;
}

/**
 * @param {string} start
 * @param {Changes} changes
 */
function fragmentFrom(start, changes) {
	const params = new URLSearchParams(start);
	for (const [key, value] of Object.entries(changes))
		if (value || value === 0) params.set(key, String(value));
		else params.delete(key);
	return `#${params.toString().replaceAll('%2F', '/').replaceAll('%2C', ',')}`;
}

/**
 * A link that keeps what is not changed.
 * @param {Changes} changes
 */
function hrefWith(changes) {
	return fragmentFrom(location.hash.slice(1), changes);
}

/**
 * @param {string} view
 * @param {Changes} changes
 */
export function hrefTo(view, changes = {}) {
	return fragmentFrom('', { view, ...changes });
}

/**
 * Shows the view again, changed, as a step in the browser's history.
 * @param {Changes} changes
 */
export function go(changes) {
	location.hash = hrefWith(changes);
}

/**
 * Notes a change that is being shown already, as a step in the browser's history.
 * @param {Changes} changes
 */
export function step(changes) {
	history.pushState(null, '', hrefWith(changes));
	enterEntry();
}

/**
 * The same, without a step.
 * @param {Changes} changes
 */
export function remember(changes) {
	history.replaceState(history.state, '', hrefWith(changes));
}

/**
 * The one that the URL names, or else the first.
 * @param {string} key
 * @param {[value: string, label: string][]} choices
 */
export function chosen(key, choices) {
	return (checked(key, choices.find(([value]) => value === param(key))) ?? choices[0])[0];
}

/**
 * @param {string} key
 * @param {[value: string, label: string][]} choices
 * @param {Changes} others what changes with it
 */
export function switcher(key, choices, others = {}) {
	return h('div', { class: 'switcher', role: 'group' }, choices.map(([value, label]) => h('button', {
		id: `${key}-${value}`,
		'aria-pressed': String(value === chosen(key, choices)),
		onclick: () => go({ [key]: value, ...others }),
	}, label)));
}

/**
 * @param {string} key
 * @param {string} label
 * @param {() => void} changed
 */
export function searchBox(key, label, changed) {
	const box = h('input', { type: 'search', id: key, placeholder: label, 'aria-label': label, value: param(key) });
	box.addEventListener('input', () => {
		// A whole search is one step.
		if (param(key)) remember({ [key]: box.value });
		else step({ [key]: box.value });
		changed();
	});
	return box;
}
