// Builds elements. Strings only ever become text nodes and attribute values, never markup.

/** @typedef {Node | string | false | 0 | null | undefined} Child */
/** @typedef {(Child | Child[])[]} Children */
/** @typedef {Record<string, string | number | boolean | undefined | Record<string, string> | ((event: any) => void)>} Attributes */

/**
 * @param {Element} element
 * @param {Children} children
 */
export function fill(element, ...children) {
	const fragment = document.createDocumentFragment();
	for (const child of children.flat()) if (child) fragment.append(child);
	element.replaceChildren(fragment);
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Attributes} attributes functions listen to events, and an object holds styles
 * @param {Children} children
 */
function furnish(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
		else if (typeof value === 'object') for (const key in value) element.style.setProperty(key, value[key]);
		else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
	}
	for (const child of children.flat()) if (child) element.append(child);
	return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Children} children
 */
export function h(tag, attributes = {}, ...children) {
	return furnish(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Children} children
 */
export function svg(tag, attributes = {}, ...children) {
	return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * @param {Child} title
 * @param {Children} children
 */
export function card(title, ...children) {
	const heading = h('h2', {}, title);
	const section = h('section', { class: 'card' }, heading, ...children);
	for (const table of section.querySelectorAll('table')) table.setAttribute('aria-label', heading.textContent ?? '');
	return section;
}

/**
 * For screen readers alone.
 * @param {string} text
 */
export function unseen(text) {
	return h('span', { class: 'unseen' }, text);
}

/**
 * A name or a path, with the places where it is best broken into lines.
 * @param {string} text
 */
export function breakable(text) {
	return text.length < 24 ? [text] : text.split(/(?<=::|[a-z0-9]_|\/)/).flatMap((part) => [part, h('wbr')]);
}

/** @param {Children} children */
export function note(...children) {
	return h('p', { class: 'note' }, ...children);
}

/** @param {string} text */
export function warning(text) {
	return h('p', { class: 'warning', role: 'note' }, text);
}

/**
 * @param {string} label
 * @param {string} value
 * @param {Child} [remark]
 */
export function tile(label, value, remark) {
	return h('div', { class: 'tile' }, h('span', {}, label), h('strong', {}, value), h('span', {}, remark));
}

/**
 * What tells a kind of time where its hue does not.
 * @param {string} colour
 */
export function textureOf(colour) {
	return colour.startsWith('state') ? 'hatched' : colour.startsWith('openmp') ? 'dotted' : '';
}

/** @param {string} colour the name of a CSS variable */
export function paint(colour) {
	return { class: `paint ${textureOf(colour)}`, style: { '--paint': `var(--${colour})` } };
}

/** @param {[colour: string, label: string][]} entries */
export function legend(entries) {
	return h('div', { class: 'legend' }, entries.map(([colour, label]) => h('span', {}, h('i', paint(colour)), h('span', {}, breakable(label)))));
}

const tip = h('div', { class: 'tip', role: 'tooltip', hidden: true });

export function hideTip() {
	tip.hidden = true;
}

/**
 * @param {Event} event of the pointer, or of the element that got the focus
 * @param {(string | false | undefined)[]} lines
 */
export function showTip(event, lines) {
	const box = /** @type {Element} */ (event.target).getBoundingClientRect();
	const [x, y] = event instanceof MouseEvent ? [event.clientX, event.clientY] : [box.left, box.bottom - 10];
	fill(tip, lines.map((line) => line && h('div', {}, line)));
	document.body.append(tip);
	tip.hidden = false;
	const below = y + 18 + tip.offsetHeight < innerHeight;
	tip.style.left = `${Math.max(4, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
	tip.style.top = `${below ? y + 18 : y - 14 - tip.offsetHeight}px`;
}

/**
 * The attributes that give an element a tip, for the pointer and the keyboard alike.
 * @param {() => (string | false | undefined)[]} lines
 */
export function withTip(lines) {
	const show = (/** @type {Event} */ event) => showTip(event, lines());
	return { onpointermove: show, onfocus: show, onpointerleave: hideTip, onblur: hideTip };
}
