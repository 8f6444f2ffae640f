// Numbers and names as text. As in the text reports, nothing depends on the locale.
import { data } from './data.js';

/** @param {number} value */
export function count(value) {
	return Math.round(value).toLocaleString('en-US');
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function plural(value, noun) {
	return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** @param {number} value */
export function seconds(value) {
	const size = Math.abs(value);
	if (size > 0 && size < 0.0005) return value > 0 ? '<0.001' : '0.000';
	return size >= 1000 ? count(value) : value.toFixed(size >= 100 ? 1 : size >= 0.1 ? 2 : 3);
}

/** @param {number} value in seconds */
export function duration(value) {
	if (value >= 1 || value === 0) return `${seconds(value)} s`;
	return value >= 0.001 ? `${Number((value * 1e3).toPrecision(3))} ms` : `${Number((value * 1e6).toPrecision(3))} µs`;
}

/** @param {number} value */
export function percent(value) {
	return `${value.toFixed(1)}%`;
}

/**
 * Of all threads' time, in percent.
 * @param {number} value in seconds
 */
export function shareOfAll(value) {
	return data.run.time_s > 0 ? (100 * value) / data.run.time_s : 0;
}

/**
 * @param {number} value
 * @param {import('./data.js').Row} [row] whose samples it rests on, as in report/formats.c
 */
export function rate(value, row) {
	const fewer = Number(row?.samples > 0 && row?.samples < 1000);
	return value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 - fewer : value >= 1 ? 2 - fewer : 2);
}

/**
 * @param {number} value
 * @param {number} base
 * @param {string[]} units
 */
function inUnits(value, base, units) {
	let unit = 0;
	for (; value >= base - 0.5 && unit < units.length - 1; unit++) value /= base;
	return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))}${units[unit]}`;
}

/** @param {number} value */
export function amount(value) {
	return inUnits(value, 1000, ['', 'k', 'M', 'G', 'T', 'P', 'E']);
}

/** @param {number} value */
export function bytes(value) {
	return inUnits(value, 1000, [' B', ' kB', ' MB', ' GB', ' TB', ' PB']);
}

/** @param {number} value */
export function binaryBytes(value) {
	return inUnits(value, 1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB', ' PiB']);
}

/**
 * @param {number} value
 * @param {(size: number) => string} format
 */
export function signed(value, format) {
	const size = format(Math.abs(value));
	// What rounds to nothing has no sign.
	return size.startsWith('<') || size === format(0) ? format(0) : `${value > 0 ? '+' : '−'}${size}`;
}

/** @param {string} path */
export function baseName(path) {
	return path.slice(path.lastIndexOf('/') + 1);
}

/**
 * "flux.f90:120-151"
 * @param {import('./data.js').Row} row
 */
export function placeOf({ file, line, end_line: end }) {
	return file ? `${baseName(file)}${line ? `:${line}` : ''}${end > line ? `-${end}` : ''}` : '';
}

/**
 * A name without its long lists of template arguments. Short ones tell its variants apart.
 * @param {string} name
 */
export function shortName(name) {
	if (name.length <= 80) return name;
	let depth = 0;
	let [short, list] = ['', ''];
	for (const part of name.split(/(operator[<>=-]+|[<>])/)) {
		if (part === '<') depth++;
		if (depth) list += part;
		else short += part;
		if (part === '>' && depth && !--depth) [short, list] = [short + (list.length > 32 ? '<…>' : list), ''];
	}
	return depth ? name : short;
}

/**
 * Drops namespaces and modules, and then the start, until it fits: the end of a name tells the most.
 * @param {string} name
 * @param {number} room in letters
 */
export function fittedName(name, room) {
	let short = shortName(name);
	while (short.length > room && /^\w+(<[^<>]*>)?::/.test(short)) short = short.replace(/^\w+(<[^<>]*>)?::/, '');
	return short.length > room && room >= 12 ? `…${short.slice(1 - Math.floor(room))}` : short;
}

/**
 * The formats of report/formats.h, by name.
 * @type {Record<string, (value: any, row: import('./data.js').Row) => string>}
 */
export const FORMATS = {
	percent, seconds, count, bytes, rate, estimate: amount, word: String,
	number: (value) => value.toFixed(0),
	whole_percent: (value) => `${value.toFixed(0)}%`,
	trips: (value) => (value < 100 ? value.toFixed(1) : count(value)),
	factor: (value) => `${value.toFixed(value < 9.95 ? 1 : 0)}×`,
	wait: (value, row) => (row.wait_estimated ? '~' : '') + seconds(value),
	work: (value, row) => (row.covered === false ? '>' : '') + amount(value),
	work_bytes: (value, row) => (row.covered === false ? '>' : '') + bytes(value),
};
