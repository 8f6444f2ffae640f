// What the C side wrote into the page. Rows have the keys of `--json`, and lack those that are null.

/** @typedef {Record<string, any>} Row */

/** @type {Row} */
export const data = JSON.parse(document.getElementById('data')?.textContent ?? '');

/**
 * A function that computes its value on first use.
 * @template T
 * @param {() => T} compute
 * @returns {() => T}
 */
export function once(compute) {
	/** @type {T | undefined} */
	let value;
	return () => (value ??= compute());
}

/** @type {Map<string, Row[]>} */
const unpacked = new Map();

/**
 * Undoes packing.c.
 * @param {string} name
 */
export function rowsOf(name) {
	let rows = unpacked.get(name);
	if (rows) return rows;
	const { kept = 0, values = {}, texts = {} } = data.tables[name] ?? {};
	rows = Array.from({ length: kept }, (_, index) => {
		/** @type {Row} */
		const row = {};
		for (const key in values) row[key] = values[key][index] ?? undefined;
		for (const key in texts) row[key] = data.strings[texts[key][index]];
		return row;
	});
	unpacked.set(name, rows);
	return rows;
}

/**
 * How many rows the whole table has, of which the page may hold only some.
 * @param {string} name
 * @returns {number}
 */
export function wholeCount(name) {
	return data.tables[name]?.count ?? 0;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number | undefined} amount
 */
export function sum(items, amount) {
	return items.reduce((all, item) => all + (amount(item) ?? 0), 0);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number | undefined} amount
 */
export function largest(items, amount) {
	return items.reduce((most, item) => Math.max(most, amount(item) ?? 0), 0);
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
	/** @type {Map<K, T[]>} */
	const groups = new Map();
	for (const item of items) {
		const key = keyOf(item);
		if (!groups.get(key)?.push(item)) groups.set(key, [item]);
	}
	return groups;
}
