// Back, search and the URL.
import assert from 'node:assert/strict';
import { MAIN, button, goBack, namesIn, pageTest, sees, showView } from '../pages.js';

/** @typedef {import('playwright-core').Page} Page */

/** @type {(page: Page) => Promise<number>} */
const scrolled = (page) => page.evaluate(() => Math.round(scrollY));

pageTest('Back undoes each sort, and then the whole search', MAIN, '', async (page) => {
	await page.locator('#view-tables').click();
	await page.getByLabel('Search').pressSequentially('mpi_i');
	await sees(page, '#functions tr', 'MPI_Init');
	const orders = [];
	for (let sorts = 0; sorts < 2; sorts++) {
		orders.unshift(await namesIn(page, 'functions'));
		await page.locator('#functions-by-name').click();
	}
	assert.deepEqual(await namesIn(page, 'functions'), [...orders[0]].reverse());
	for (const order of orders) {
		await goBack(page);
		assert.deepEqual(await namesIn(page, 'functions'), order);
		assert.equal(await page.getByLabel('Search').inputValue(), 'mpi_i');
	}
	await goBack(page);
	assert((await namesIn(page, 'functions')).includes('steady'));
});

pageTest('Back and a reload keep the rows shown and the scroll position', 'large/profile.html', 'view=tables', async (page) => {
	await button(page, 'Show more').click();
	const rows = await page.locator('#functions tbody tr').count();
	const link = page.locator('#functions a.routine').nth(60);
	await link.scrollIntoViewIfNeeded();
	const top = await scrolled(page);
	assert(top > 500);
	await link.click();
	await sees(page, 'h2', 'Called by');
	assert.equal(await scrolled(page), 0);
	for (const comeBack of [() => goBack(page), () => page.reload()]) {
		await comeBack();
		assert.deepEqual([await page.locator('#functions tbody tr').count(), await scrolled(page)], [rows, top]);
	}
});

pageTest('Back returns to the same lines of a listing', MAIN, 'view=source', async (page) => {
	await page.locator('#listing').evaluate((listing) => listing.scrollTo(0, 77));
	await showView(page, 'view=ranks');
	await goBack(page);
	assert.equal(await page.locator('#listing').evaluate((listing) => Math.round(listing.scrollTop)), 77);
});

pageTest('Back keeps the theme', MAIN, 'theme=light', async (page) => {
	await showView(page, 'view=tables');
	await button(page, 'Dark').click();
	await goBack(page);
	await sees(page, 'html[data-theme=dark] #view-overview[aria-current]');
	await page.reload();
	await sees(page, 'html[data-theme=dark]');
});

// The four planted waits are too few for a search box, unless the URL has a search.
pageTest('picking a wait keeps the searches, the sort and the focus', MAIN, 'view=timeline&only=MPI_Waitall&waits-find=wait', async (page) => {
	await page.locator('#waits-by-start_s').click();
	await page.locator('#waits-find').fill('waitall');
	await page.locator('#span-find').fill('mpi');
	const wait = page.locator('#waits td button').nth(1);
	const id = await wait.getAttribute('id');
	await wait.press('Enter');
	await sees(page, `#waits [aria-current] #${id}:focus`);
	assert.equal(await wait.getAttribute('id'), id);
	assert.deepEqual([await page.locator('#waits-find').inputValue(), await page.locator('#span-find').inputValue()], ['waitall', 'mpi']);
	await sees(page, '#waits [aria-sort=descending]', 'At');
	await sees(page, '.legend [aria-pressed=true]', 'MPI_Waitall');
});

pageTest('a search finds what the rows show, and nothing hidden', 'long/profile.html', 'view=tables', async (page) => {
	assert.match(await page.locator('#functions .place').first().getAttribute('title') ?? '', /programs/);
	await page.getByLabel('Search').fill('programs');
	await sees(page, '[role=status]', 'Nothing matches');
	await page.getByLabel('Search').fill('kernels_module.f90:20');
	assert.match((await namesIn(page, 'functions')).join(), /^[^,]*direction_y$/);
});

pageTest('a search finds the kind of a wait', MAIN, 'view=mpi', async (page) => {
	const kinds = await page.locator('#causes td.text').allInnerTexts();
	for (const words of ['late sender', 'sporadic']) {
		await showView(page, `view=mpi&causes-find=${words}`);
		const expected = kinds.filter((kind) => kind.includes(words));
		assert(expected.length > 0, kinds.join());
		assert.deepEqual((await page.locator('#causes td.text').allInnerTexts()).filter((kind) => kind.includes(words)), expected);
	}
});

pageTest('what the URL asks for in vain is named', MAIN, '', async (page) => {
	const asked = [['timeline', 'span', '9,1'], ['timeline', 'span', '900,901'], ['timeline', 'wait', '99999'], ['timeline', 'zoom', 'x'], ['source', 'file', 'gone.c'],
		['source', 'line', '99999'], ['routine', 'name', 'gone'], ['tables', 'table', 'gone'], ['tables', 'functions-sort', 'gone'], ['flame', 'zoom', '99'], ['mpi', 'call', 'gone']];
	for (const [view, key, value] of asked) {
		await showView(page, `view=${view}&${key}=${value}`);
		await sees(page, '[role=alert]', `This page has no ${key} “${value}”`);
	}
	await showView(page, 'view=source&file=gone.c&line=3');
	assert.equal(await page.locator('.listing [aria-current]').count(), 0);
	await showView(page, 'view=timeline&span=0.1,0.2');
	assert.equal(await page.getByRole('alert').count(), 0);
});
