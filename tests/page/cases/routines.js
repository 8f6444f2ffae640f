// A routine has one place, to which its name leads.
import assert from 'node:assert/strict';
import { MAIN, box, namesIn, pageTest, reported, sees, shareOf, showView } from '../pages.js';

pageTest('a name leads to the routine’s callers, callees, spread and source', MAIN, 'view=tables', async (page) => {
	await page.getByRole('link', { name: 'MPI_Waitall', exact: true }).click();
	await sees(page, 'h2', /^MPI_Waitall$/);
	assert.deepEqual(await namesIn(page, 'callers'), ['exchange']);
	const { min_s: least, mean_s: mean, max_s: most, slowest_rank: slowest, self_pct: share } = reported('MPI_Waitall');
	const cells = await page.locator('#spread tr', { hasText: 'In itself' }).locator('td').allInnerTexts();
	[least, mean, most, slowest].forEach((value, index) => assert(Math.abs(Number(cells[index + 1].replace('<', '')) - value) < 0.006, cells.join()));

	await page.locator('#callers a.routine').click();
	await sees(page, 'h2', /^exchange$/);
	assert.deepEqual(await namesIn(page, 'callers'), ['main']);
	assert(Math.abs(await shareOf(page, 'callees', 'MPI_Waitall') - share) < 0.06);
	const code = await page.locator('.listing').innerText();
	assert.match(code, /void exchange.*\/\/ the wait/s);
	assert.doesNotMatch(code, /the extra work|MPI_Init/);
});

pageTest('an inlined routine has its place too', MAIN, 'view=routine&name=steady', async (page) => {
	await page.locator('#callers a.routine').click();
	await page.locator('#callees a.routine', { hasText: 'extra_' }).click();
	await page.locator('#callees tr', { hasText: 'inlined' }).getByRole('link', { name: 'spin', exact: true }).click();
	await sees(page, '.tile', 'Inlined');
	await sees(page, '#callers tr', /extra_.*inlined there/);
	await sees(page, '.listing code', 'spin(');
});

pageTest('a finding’s link to the callers lists them', 'loops/profile.html', '', async (page) => {
	await page.locator('.findings li', { hasText: 'stride of 16,000 bytes' }).getByRole('link', { name: 'Callers' }).first().click();
	await sees(page, '#callers a.routine', /^run$/);
	await sees(page, '.findings', 'stride of 16,000 bytes');
});

pageTest('the flame graph dims neither the callers nor the callees of a match', MAIN, 'view=flame&find=exchange', async (page) => {
	const marks = await Promise.all(['main', 'exchange', 'MPI_Waitall', 'steady'].map((name) => box(page, name).getAttribute('data-match')));
	assert.deepEqual(marks, ['related', 'true', 'related', 'false']);
	await box(page, 'exchange').click();
	await page.locator('.zoomed a.routine').click();
	await sees(page, 'h2', /^exchange$/);
});

pageTest('every link to a routine finds it', 'long/profile.html', 'view=tables', async (page) => {
	const links = await page.locator('a.routine').evaluateAll((all) => all.map((link) => [link.getAttribute('href') ?? '', link.textContent]));
	assert(links.length > 10);
	for (const [href, name] of links.slice(0, 12)) {
		await showView(page, href);
		assert.equal(await page.locator('main > :first-child h2').textContent(), name);
	}
});
