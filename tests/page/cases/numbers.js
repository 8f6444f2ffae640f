// A number means the same wherever it stands.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MAIN, editedPage, onPage, pageTest, painted, sees, showView } from '../pages.js';

/** @typedef {import('playwright-core').Page} Page */

/**
 * For each row of a table, its name and then its other cells.
 * @type {(page: Page, table: string) => Promise<Map<string, string[]>>}
 */
const rowsIn = async (page, table) => new Map(await page.locator(`#${table} tbody tr`).evaluateAll((rows) => rows.map((row) =>
	/** @type {[string, string[]]} */ ([row.querySelector('bdi')?.title, [...row.querySelectorAll('td:not(.name)')].map((cell) => cell.textContent)]))));

test('a span of the whole run has the tables’ seconds', async () => {
	for (const file of [MAIN, 'openmp/profile.html', 'stopped/profile.html']) {
		await onPage(file, 'view=timeline&span-rows=99', async (page) => {
			const exact = await rowsIn(page, 'span');
			await showView(page, 'view=timeline&span=0,1000&span-rows=99');
			const estimates = await rowsIn(page, 'span');
			const large = [...exact].filter(([, [, time]]) => Number(time) >= 0.01);
			assert(large.length >= 2);
			// MPI's own threads have no tracks, and run for a moment.
			for (const [name, [, time]] of large)
				assert(Math.abs(Number(estimates.get(name)?.[1].slice(1)) - Number(time)) <= 0.0101, `${file}, ${name}: ${estimates.get(name)} against ${time}`);
		});
	}
});

pageTest('the listing has a loop’s rates once, as the table of loops has them', MAIN, 'view=tables&table=loops', async (page) => {
	const heads = await page.locator('#loops th:not(.name)').allTextContents();
	const cells = await page.locator('#loops tbody tr', { hasText: 'steady' }).first().locator('td:not(.name)').allTextContents();
	const [ipc, gflops] = [/IPC/, /Gflop/].map((title) => cells[heads.findIndex((head) => title.test(head))]);
	assert(Number(ipc) > 0 && Number(gflops) > 0, cells.join());
	await showView(page, 'view=routine&name=steady');
	await sees(page, '.listing .evidence', `IPC ${ipc}, Gflop/s ${gflops}.`);
	assert.equal(await page.locator('.listing th', { hasText: /IPC|Gflop/ }).count(), 0);
});

pageTest('a job whose ranks stopped in different places says where, and claims no efficiency', 'stopped/profile.html', '', async (page) => {
	for (const ending of [/Rank 0 called MPI_Abort with code 3 in check_mesh/, /Rank 1 .* in MPI_Recv/, /Rank 2 .* in main .* pause/]) await sees(page, '.warning', ending);
	assert.equal(await page.locator('.tile', { hasText: 'Parallel efficiency' }).count(), 0);
	await showView(page, 'view=ranks');
	await sees(page, '.note', /Only \d+% of the time is computing/);
});

pageTest('the timeline shows where each rank stopped', 'stopped/profile.html', 'view=timeline&theme=light', async (page) => {
	await sees(page, '.callout', /^Rank 0 called MPI_Abort with code 3 at /);
	await painted(page);
	const bars = await page.locator('#tracks canvas').evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
		const { data = [] } = canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height) ?? {};
		const rowHasRed = Array.from({ length: canvas.height }, (_, y) => Array.from({ length: canvas.width }, (__, x) => 4 * (y * canvas.width + x))
			.some((at) => data[at] === 0xb3 && data[at + 1] === 0x10));
		return rowHasRed.filter((isRed, y) => isRed && !rowHasRed[y - 1]).length;
	});
	assert.equal(bars, 3);
});

test('the reason for an efficiency far above the share of computing stands beside it', async () => {
	for (const [caveat, notes] of [['Only 3% of the time is computing.', 1], [undefined, 0]]) {
		const file = editedPage(MAIN, (data) => {
			data._efficiency_caveat = caveat;
			data.tables.efficiency.values.efficiency_pct[0] = 82;
		});
		await onPage(file, '', async (page) => {
			await sees(page, '.tile', /Parallel efficiency\s*82%/);
			assert.equal(await page.locator('.verdict .note', { hasText: 'is computing' }).count(), notes);
		});
	}
});

test('a comparison says that its seconds are sums, and gives no sign to nothing', () => onPage(editedPage('diff.html', (data, setRows) => {
	data.reasons = [{ change_s: -1.16, text: 'steady is faster.' }];
	setRows('functions', [-1.16, -0.0002, 0.0002].map((change) => ({ name: `by ${change}`, change_s: change, self_s: [2, 2 + change] })));
}), '', async (page) => {
	await sees(page, '.card:has(.gain) h2', 'summed over ranks');
	await sees(page, '.card:has(#functions) .note', 'summed over ranks');
	assert.deepEqual(await page.locator('#functions .change').allTextContents(), ['−1.16', '0.000', '0.000']);
}));

test('a scaling study accounts for losses beyond the whole’s, in the colours of their kinds', () => onPage(editedPage('scaling.html', (data, setRows) => {
	data.note_on_gains = 'Some functions lose 11%, and the rest gains 5%.';
	setRows('functions', [['solve', 'code', 9], ['MPI_Wait', 'mpi', 2], ['sweep', 'code', -5]]
		.map(([name, kind, loss]) => ({ name, kind, loss_pct: loss, losses_pct: [0, loss], self_s: [1, 1] })));
}), '', async (page) => {
	await sees(page, '.balance', /lose 11%.* gains 5%/);
	for (const [name, colour] of [['solve', 'code'], ['MPI_Wait', 'mpi']])
		assert.match(await page.locator(`[aria-label="Loss by function"] [aria-label^=${name}] circle`).first().getAttribute('style') ?? '', RegExp(`--${colour}-0`));
}));
