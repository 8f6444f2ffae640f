// Opens the pages that profiles.sh left in $PAGES, in $PAGE_BROWSER. Any console message or request fails the test.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchBrowser } from './browser.js';

/** @typedef {import('playwright-core').Page} Page */

export const HOSTILE = '</script><!--<img src=x onerror=alert(1)>\'"\ufffd';
export const MAIN = 'counted/profile.html';
export const PAGES = process.env.PAGES ?? '';
export const WINDOW = { width: 1300, height: 900 };
/** @type {Record<string, any>} */
export const report = JSON.parse(readFileSync(join(PAGES, 'counted.json'), 'utf8'));
/** @type {import('playwright-core').Browser} */
let browser;
/** @type {Page} */
let tab;
let url = '';
/** @type {string[]} */
const faults = [];

before(async () => {
	browser = await launchBrowser(process.env.PAGE_BROWSER);
	tab = await browser.newPage({ viewport: WINDOW });
	tab.setDefaultTimeout(60_000);
	tab.on('console', (message) => faults.push(message.text()));
	tab.on('pageerror', (error) => faults.push(String(error.stack)));
	tab.on('request', (request) => request.url().split('#')[0] === url || faults.push(request.url()));
});

after(() => browser?.close());

/**
 * @param {string} file
 * @param {string} fragment
 * @param {(page: Page) => Promise<unknown>} drive
 */
export async function onPage(file, fragment, drive) {
	await tab.goto('about:blank');
	await tab.setViewportSize(WINDOW);
	url = pathToFileURL(join(PAGES, file)).href;
	try {
		await tab.goto(`${url}#${fragment}`);
		await drive(tab);
		await painted(tab);
	} finally {
		assert.deepEqual(faults.splice(0), []);
	}
}

/** @type {(name: string, file: string, fragment: string, drive: (page: Page) => Promise<unknown>) => Promise<void>} */
export const pageTest = (name, file, fragment, drive) => test(name, () => onPage(file, fragment, drive));

/** @type {(page: Page, selector: string, text?: string | RegExp) => Promise<void>} */
export const sees = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** @type {(page: Page, table: string) => Promise<string[]>} */
export const namesIn = (page, table) => page.locator(`#${table} td.name bdi`).evaluateAll((names) => names.map((name) => name.getAttribute('title') ?? ''));

/** @type {(page: Page, name: string) => import('playwright-core').Locator} */
export const button = (page, name) => page.getByRole('button', { name, exact: true });

/** @type {(page: Page, name: string) => import('playwright-core').Locator} */
export const box = (page, name) => page.locator(`.flame [aria-label^="${name}"]`).first();

/** @type {(page: Page, table: string, name: string) => Promise<number>} */
export const shareOf = async (page, table, name) =>
	parseFloat((await page.locator(`#${table} tr`, { hasText: name }).locator('.share').first().innerText()).replace('~', ''));

/** @type {(name: string) => Record<string, any>} */
export const reported = (name) => report.functions.find((/** @type {{name: string}} */ row) => row.name === name);

/** @type {(page: Page) => Promise<unknown>} */
export const painted = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** @type {(page: Page, fragment: string) => Promise<unknown>} */
export const showView = (page, fragment) => page.evaluate((hash) => new Promise((done) => {
	addEventListener('hashchange', () => done(null), { once: true });
	location.hash = hash;
}), fragment);

/** @type {(page: Page) => Promise<unknown>} */
export const goBack = (page) => page.evaluate(() => new Promise((done) => {
	addEventListener('hashchange', () => done(null), { once: true });
	history.back();
}));

/** @type {(page: Page) => Promise<string[]>} */
export const viewsOf = (page) => page.locator('header nav a').evaluateAll((links) => links.map((link) => link.getAttribute('href') ?? ''));

/**
 * Writes a copy of a page with other data, for numbers that no run gives reliably. Returns its name.
 * @param {string} file
 * @param {(data: Record<string, any>, setRows: (table: string, rows: Record<string, any>[]) => void) => void} change
 */
export function editedPage(file, change) {
	const page = readFileSync(join(PAGES, file), 'utf8').replace(/(?<=id="data">).*?(?=<\/script>)/s, (json) => {
		const data = JSON.parse(json);
		change(data, (table, rows) => {
			const values = Object.fromEntries(Object.keys(rows[0]).map((key) => [key, rows.map((row) => row[key])]));
			data.tables[table] = { kept: rows.length, count: rows.length, values };
		});
		return JSON.stringify(data).replaceAll('<', '\\u003c');
	});
	writeFileSync(join(PAGES, 'edited.htm'), page);
	return 'edited.htm';
}
