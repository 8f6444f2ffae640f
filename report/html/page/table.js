// A table that can be sorted and searched, and shows its rows a part at a time.
import { once } from './data.js';
import { fill, h, note } from './dom.js';
import { count } from './format.js';
import { checked, param, remember, searchBox, step } from './state.js';

/** @typedef {import('./data.js').Row} Row */

/**
 * @typedef {object} Column
 * @property {string} key names it in the URL, and is the key of its value unless `value` is given
 * @property {string} title
 * @property {(value: any, row: Row) => import('./dom.js').Child | import('./dom.js').Child[]} cell not called without a value
 * @property {(row: Row) => number | string | undefined} [value] what it sorts by
 * @property {string} [hint]
 * @property {boolean} [isBroad] takes the room of two where a row is stacked
 * @property {string} [kind] 'text', or 'name' for text that takes the free room; otherwise a number
 */

/**
 * @typedef {object} Table
 * @property {string} id
 * @property {Row[]} rows
 * @property {Column[]} columns those without any value are left out
 * @property {string} [sort] a column's key; after a '-', in the other direction
 * @property {number} [whole] the number of rows, if the page lacks some
 * @property {number} [first] how many rows to show at first
 * @property {boolean} [plain] an extract, with no search and no more rows
 * @property {import('./dom.js').Child[]} [tools] stand beside the search
 * @property {(row: Row) => boolean} [marked]
 */

/**
 * @param {Column} column
 * @param {Row} row
 */
function valueIn(column, row) {
	return (column.value ? column.value(row) : row[column.key]) ?? undefined;
}

/**
 * Numbers descend and text ascends. What was not measured comes last either way.
 * @param {Row[]} rows
 * @param {Column} column
 * @param {boolean} reversed
 */
function sortedBy(rows, column, reversed) {
	const sign = Boolean(column.kind) === reversed ? -1 : 1;
	const keyed = rows.map((row) => {
		const value = valueIn(column, row);
		return { row, key: typeof value === 'string' ? value.toLowerCase() : value };
	});
	keyed.sort((a, b) => Number(a.key === undefined) - Number(b.key === undefined) ||
		sign * (Number(a.key > b.key) - Number(a.key < b.key)));
	return keyed.map(({ row }) => row);
}

/**
 * @param {Column[]} columns
 * @param {Row} row
 * @param {boolean} marked
 */
function tableRow(columns, row, marked) {
	return h('tr', { 'aria-current': marked }, columns.map((column) => {
		const value = valueIn(column, row);
		return h('td', { class: column.kind, 'data-broad': column.isBroad }, value === undefined
			? h('span', { class: 'none', role: 'img', title: 'Not measured, or from too few samples' }, '–')
			: column.cell(value, row));
	}));
}

/**
 * What a row shows, in lower case.
 * @param {Column[]} columns
 * @param {Row} row
 */
function rowText(columns, row) {
	return columns.flatMap((column) => (valueIn(column, row) === undefined ? [] : column.cell(valueIn(column, row), row)))
		.map((part) => (part instanceof Node ? part.textContent : part || '')).join(' ').toLowerCase();
}

/**
 * Stacks the rows of those that are too wide for their cards.
 * @param {Element[]} frames of tables that are in the document
 */
export function fitTables(frames = [...document.querySelectorAll('.scrolls')]) {
	for (const frame of frames) frame.classList.remove('stacked-rows');
	for (const frame of frames.filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)) frame.classList.add('stacked-rows');
}

/** @param {Table} table */
export function dataTable({ id, rows, sort = '', whole = 0, first = 50, plain, tools = [], marked, ...table }) {
	const columns = table.columns.filter((column) => rows.some((row) => valueIn(column, row) !== undefined));
	const [body, foot] = [h('tbody'), h('div', { class: 'table-foot' })];
	const [sortKey, searchKey, rowsKey] = [`${id}-sort`, `${id}-find`, `${id}-rows`];
	const order = () => checked(sortKey, columns.some(({ key }) => [key, `-${key}`].includes(param(sortKey))) ? param(sortKey) : undefined) ?? sort;
	const shownRows = () => checked(rowsKey, /^[1-9]\d*$/.test(param(rowsKey)) ? Number(param(rowsKey)) : undefined) ?? first;
	const texts = once(() => new Map(rows.map((row) => [row, rowText(columns, row)])));

	const heads = columns.map(({ key, kind, hint, title, isBroad }) => h('th', { class: kind, 'data-broad': isBroad, scope: 'col' }, h('button', {
		id: `${id}-by-${key}`, title: hint,
		onclick: () => {
			step({ [sortKey]: order() === key ? `-${key}` : key });
			update();
		},
	}, title)));
	const more = h('button', {
		onclick: () => {
			remember({ [rowsKey]: shownRows() + 200 });
			update();
		},
	}, 'Show more');
	const frame = h('div', { class: 'scrolls' }, h('table', {}, h('thead', {}, h('tr', {}, heads)), body));
	const status = h('span', { role: 'status' });

	function update() {
		const reversed = order().startsWith('-');
		const by = columns.find((column) => column.key === order().slice(Number(reversed)));
		const words = param(searchKey).toLowerCase().split(' ').filter(Boolean);
		const found = (by ? sortedBy(rows, by, reversed) : rows).filter((row) => words.every((word) => texts().get(row)?.includes(word)));
		const shown = shownRows();
		columns.forEach((column, index) => heads[index].setAttribute('aria-sort',
			column !== by ? 'none' : Boolean(column.kind) === reversed ? 'descending' : 'ascending'));
		fill(body, found.slice(0, shown).map((row) => tableRow(columns, row, marked?.(row) ?? false)));
		more.hidden = found.length <= shown;
		fill(status, !found.length && 'Nothing matches. ', found.length > shown && `${count(shown)} of ${count(found.length)} rows. `,
			whole > rows.length && `The page holds ${count(rows.length)} of the ${count(whole)}; sample-report has all.`);
		if (frame.isConnected) fitTables([frame]);
	}

	update();
	if (!plain) fill(foot, more, status);
	const search = !plain && (rows.length > 5 || param(searchKey)) && searchBox(searchKey, 'Search', update);
	return h('div', { id },
		(search || tools.length > 0) && h('div', { class: 'tools' }, tools, search),
		rows.length ? [frame, foot] : note('There are none.'));
}
