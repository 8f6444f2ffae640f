// Each view does what it is for.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { HOSTILE, MAIN, PAGES, box, button, goBack, namesIn, onPage, pageTest, report, reported, sees, shareOf, showView, viewsOf } from '../pages.js';

pageTest('a loop shows its stride at its line', 'loops/profile.html', '', async (page) => {
	await page.locator('.findings .what', { hasText: 'stride of 16,000 bytes' }).first().click();
	await sees(page, '.listing .evidence', /Bound by a stride.*updates grid: stride 16,000 B/s);
});

pageTest('a finding leads to its source line, and to its cause', MAIN, '', async (page) => {
	await page.locator('.findings .what', { hasText: 'Rank 0 waits in MPI_Waitall' }).first().click();
	await sees(page, '.listing [aria-current]', '// the wait');
	await sees(page, '.listing .advice', 'Rank 0 waits');
	await goBack(page);
	await page.getByRole('link', { name: /^Cause: / }).first().click();
	await sees(page, '.listing [aria-current]', '// the cause');
});

pageTest('a wait on the tracks is painted as MPI, and a click names the late rank', MAIN, '', async (page) => {
	await page.locator('.findings li', { hasText: 'Rank 0 waits in MPI_Waitall' }).getByRole('link', { name: 'The waits on the timeline' }).first().click();
	await page.locator('#waits td button').first().click();
	await sees(page, '.callout', /^Rank 0 waited .* in MPI_Waitall .* for rank 1/);
	await sees(page, '#span', 'extra_');
	await sees(page, '.selection:visible');
	const [wait, canvas] = await Promise.all(['.selection', '#tracks canvas'].map((selector) => page.locator(selector).boundingBox()));
	assert(wait && canvas);
	const position = { x: wait.x - canvas.x + wait.width / 4, y: 140 };
	const [red, , blue] = await page.locator('#tracks canvas').evaluate((element, { x, y }) =>
		[.../** @type {HTMLCanvasElement} */ (element).getContext('2d')?.getImageData(x, y, 1, 1).data ?? []], position);
	const waiter = await page.locator('.callout').innerText();
	assert(red > 2 * blue, `red ${red}, blue ${blue}`);
	await page.locator('#tracks').click({ position: { x: 20, y: 5 } });
	await page.locator('.callout').waitFor({ state: 'detached' });
	await page.locator('#tracks').click({ position });
	await sees(page, '.callout', waiter);
});

pageTest('a span narrows the functions', MAIN, 'view=timeline', async (page) => {
	const tracks = await page.locator('#tracks').boundingBox();
	assert(tracks);
	await page.mouse.move(tracks.x + 0.8 * tracks.width, tracks.y + 50);
	await page.mouse.down();
	await page.mouse.move(tracks.x + 0.9 * tracks.width, tracks.y + 50);
	await page.mouse.up();
	await sees(page, '.badge', 'Estimate');
	assert.match(page.url(), /span=[\d.]+,[\d.]+/);
	assert(!(await namesIn(page, 'span')).includes('MPI_Init'));
	await button(page, 'Zoom to the span').click();
	// The URL changes before the view does, which would wipe what is typed in between.
	await sees(page, '#zoom-out:enabled');
	assert.match(page.url(), /zoom=/);
	await page.getByLabel('From, in seconds').fill('0');
	await page.getByLabel('To, in seconds').fill('1000');
	await page.keyboard.press('Enter');
	await sees(page, 'h2', 'Functions from 0.000');
	assert((await namesIn(page, 'span')).includes('MPI_Init'));
});

pageTest('tables sort and search, and the URL keeps both', MAIN, 'view=tables', async (page) => {
	assert.equal((await namesIn(page, 'functions'))[0], report.functions[0].name);
	assert.equal(await shareOf(page, 'functions', 'MPI_Waitall'), Number(reported('MPI_Waitall').self_pct.toFixed(1)));
	await page.keyboard.press('/');
	await page.keyboard.type('mpi_i mpi');
	await page.getByRole('button', { name: /^Function($| [↑↓])/ }).click();
	// A counted run also has rows for the calls' stubs.
	const calls = async () => [...new Set((await namesIn(page, 'functions')).map((name) => name.replace('@plt', '')))];
	assert.deepEqual(await calls(), ['MPI_Init', 'MPI_Irecv', 'MPI_Isend']);
	await page.keyboard.press('Enter');
	await page.reload();
	assert.deepEqual(await calls(), ['MPI_Isend', 'MPI_Irecv', 'MPI_Init']);
	await page.getByLabel('Search').fill('no such thing');
	await sees(page, '[role=status]', 'Nothing matches');
});

pageTest('the flame graph zooms, by the keyboard too, and turns over', MAIN, 'view=flame', async (page) => {
	await box(page, 'exchange').click();
	await sees(page, '#unzoom');
	assert.equal(await box(page, 'steady').count(), 0);
	assert.equal((await box(page, 'exchange').boundingBox())?.width, (await box(page, 'All').boundingBox())?.width);
	await page.keyboard.press('ArrowDown');
	await sees(page, '.flame :focus', 'MPI_Waitall');
	await page.keyboard.press('Escape');
	await box(page, 'steady').waitFor();
	await button(page, 'Bottom-up').click();
	await sees(page, '#from-up[aria-pressed=true]');
	assert.equal(await box(page, 'steady').getAttribute('aria-label'), `steady, ${reported('steady').self_pct.toFixed(1)}%`);
	assert.match(await box(page, 'steady').getAttribute('id') ?? '', /^box-\d+$/);
	await page.getByLabel('Highlight').fill('STEAD');
	await sees(page, '.flame [data-match=true]', 'steady');
});

pageTest('names and source lines stay text', MAIN, 'view=tables', async (page) => {
	assert((await namesIn(page, 'functions')).includes(`extra_${HOSTILE}`));
	await page.locator('#functions tr', { hasText: 'extra_' }).locator('a.place').click();
	await sees(page, 'h2', `${HOSTILE}.c`);
	await sees(page, '.listing .code', `// the extra work ${HOSTILE}`);
	await page.keyboard.press('2');
	await button(page, 'Regions').click();
	await sees(page, '#regions');
	assert((await namesIn(page, 'regions')).some((name) => name.startsWith(HOSTILE.slice(0, -1))));
});

pageTest('the margin and the plots have the counted rates', 'roofline.html', 'view=rates', async (page) => {
	await sees(page, '[aria-label=Roofline] text', 'memory: 20.0 GB/s');
	await sees(page, '[aria-label=Roofline] circle');
	await page.locator('[aria-label="Time against IPC"] [aria-label^=steady]').click();
	await sees(page, '.listing tr:has-text("// the steady work") .figure', '240M');
});

pageTest('the matrix and the sizes are exact', MAIN, 'view=mpi&call=MPI_Isend', async (page) => {
	assert.equal(await page.locator('.matrix text', { hasText: '164 kB' }).count(), 2);
	assert.match(await page.locator('#sizes tbody').innerText(), /^4 KiB\s+80\s+100.0%\s+328 kB/);
});

pageTest('OpenMP’s waits are in its table and on the timeline', 'openmp/profile.html', 'view=openmp', async (page) => {
	assert((await namesIn(page, 'openmp')).includes('critical'));
	await page.getByRole('link', { name: 'Timeline' }).click();
	await button(page, 'omp critical').click();
	await sees(page, '.legend [aria-pressed=true]', 'omp critical');
});

test('a large job says which tracks and bins it shows', async () => {
	await onPage('large/profile.html', 'view=timeline', (page) => sees(page, '.note', '128 of 300 threads'));
	await onPage('large/profile.html', 'view=mpi', (page) => sees(page, '.note', 'sum of 3 × 3 ranks'));
	await onPage('chosen.html', 'view=timeline&span=0,1', (page) => sees(page, '.note', 'on 2 tracks'));
});

pageTest('a comparison shows what got slower', 'diff.html', '', async (page) => {
	await sees(page, '#functions tr:has(.slower)', 'steady');
	await page.getByRole('link', { name: 'Flame graph' }).click();
	assert.match(await box(page, 'steady').getAttribute('aria-label') ?? '', /^steady, \+/);
	assert.match(await box(page, 'steady').getAttribute('style') ?? '', /--slower/);
});

pageTest('a scaling study has a point for each size', 'scaling.html', '', async (page) => {
	await sees(page, '.headline', 'From 1 to 2 threads');
	for (const name of ['Speed-up', 'Efficiency']) assert.equal(await page.locator(`svg[aria-label=${name}] circle`).count(), 2);
});

pageTest('the theme follows the system until one is chosen', MAIN, '', async (page) => {
	await page.emulateMedia({ colorScheme: 'dark' });
	await sees(page, 'html[data-theme=dark]');
	await button(page, 'Light').click();
	await sees(page, 'html[data-theme=light]');
	await page.getByRole('link', { name: 'Source', exact: true }).click();
	await sees(page, 'html[data-theme=light] .listing');
});

test('every view of every page opens, whatever else the URL says', async () => {
	const nonsense = ['zoom', 'span', 'wait', 'finding', 'line', 'to', 'file', 'table', 'side', 'only', 'functions-sort']
		.map((key, index) => `${key}=${['__proto__', '9.9,-1', '1e99'][index % 3]}`).join('&');
	const files = readdirSync(PAGES).filter((name) => name.endsWith('.html'));
	assert(files.some((name) => name === 'released.html'));
	for (const file of [...files, 'empty/profile.html', 'stopped/profile.html', 'openmp/profile.html']) {
		await onPage(file, '', async (page) => {
			for (const href of await viewsOf(page)) {
				await showView(page, `${href}&${nonsense}`);
				const [current, text, images] = await page.evaluate(() =>
					[document.querySelector('header [aria-current]')?.getAttribute('href'), document.body.innerText, document.images.length]);
				assert.deepEqual([current, images], [href, 0]);
				assert.doesNotMatch(String(text), /undefined|NaN|Infinity|\[object/, `${file}${href}`);
			}
		});
	}
});
