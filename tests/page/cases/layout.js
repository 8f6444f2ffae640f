// No name or code is lost, at any width.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cutTexts } from '../cut_text.js';
import { WINDOW, editedPage, onPage, pageTest, painted, showView, viewsOf } from '../pages.js';

const WIDTHS = [480, 820, 960, 1366, 1920];
const LONG = 'advection_of_momentum_on_the_staggered_mesh_kernels_module::advect_momentum_with_van_leer_limiter_along_the_direction_';

/** @type {[file: string, more: string[]][]} */
const PAGES_AND_MORE_VIEWS = [
	['long/profile.html', [`view=routine&name=${LONG}x`, 'view=tables&table=loops', 'view=timeline&span=0,9']],
	['methods/profile.html', ['view=routine&name=MPI_Send']],
	['stopped/profile.html', []], ['diff.html', []], ['scaling.html', []],
];
for (const [file, more] of PAGES_AND_MORE_VIEWS) {
	pageTest(`nothing is cut in ${file}`, file, '', async (page) => {
		const views = [...await viewsOf(page), ...more];
		for (const width of file.startsWith('long') ? WIDTHS : [480, 960]) {
			await page.setViewportSize({ ...WINDOW, width });
			for (const view of views) {
				await showView(page, view);
				assert.deepEqual(await page.evaluate(cutTexts), [], `${view} at ${width} px`);
			}
		}
	});
}

pageTest('sites in methods whose names begin alike read apart', 'methods/profile.html', 'view=mpi&mpi-find=MPI_Send', async (page) => {
	await page.setViewportSize({ ...WINDOW, width: 480 });
	await painted(page);
	const sites = await page.locator('#mpi td.name').allTextContents();
	assert.deepEqual(sites.map((site) => site.match(/BrickCommunication::(\w+)/)?.[1]).sort(), ['borders', 'forward_comm', 'reverse_comm']);
	assert.deepEqual(await page.evaluate(cutTexts), []);
});

pageTest('the code has most of a narrow window, and 80 letters in a wide one', 'long/profile.html', 'view=source', async (page) => {
	for (const width of WIDTHS) {
		await page.setViewportSize({ ...WINDOW, width });
		const code = await page.locator('.listing code', { hasText: '! last word' }).boundingBox();
		assert(code && code.width > Math.min(0.6 * width, 640), `${code?.width} of ${width} px`);
	}
});

pageTest('the flame graph keeps the ends of names that differ only there', 'long/profile.html', 'view=flame&from=up', async (page) => {
	await page.setViewportSize({ ...WINDOW, width: 480 });
	await page.locator(`.flame [aria-label^="${LONG}y"]`).first().click();
	await page.locator('.zoomed').waitFor();
	assert.match(await page.locator('.flame [tabindex="0"]').innerText(), /^….*direction_y/);
	assert.equal(await page.locator('.zoomed a.routine').textContent(), `${LONG}y`);
});

// Loops just under each ceiling, where a label to their right or left would cross it.
const crowdedRoofline = () => editedPage('roofline.html', (_, setRows) => setRows('roofline', [[0.1, 1.7], [0.04, 12], [1, 16], [4, 47], [0.5, 44]]
	.map(([intensity, gflops], index) => ({ function: `a_routine_${index}`, self_s: 1, flops_per_byte: intensity, gflops, precision: 'double' }))));

test('no label covers a ceiling of the roofline', () => onPage(crowdedRoofline(), 'view=rates', async (page) => {
	const { labels, covering } = await page.locator('[aria-label=Roofline]').evaluate((plot) => {
		const places = [...plot.querySelectorAll('polyline')].flatMap((line) =>
			Array.from({ length: line.getTotalLength() }, (_, at) => line.getPointAtLength(at).matrixTransform(line.getCTM() ?? undefined)));
		const texts = [...plot.querySelectorAll('text')].filter((text) => /a_routine|: /.test(text.textContent ?? ''));
		const covers = (/** @type {SVGTextElement} */ text) => {
			const [{ x, y, width, height }, back] = [text.getBBox(), text.getCTM()?.inverse()];
			return places.map((place) => place.matrixTransform(back)).some((at) => at.x > x + 2 && at.x < x + width - 2 && at.y > y + 2 && at.y < y + height - 2);
		};
		return { labels: texts.length, covering: texts.filter(covers).map((text) => text.textContent) };
	});
	assert.deepEqual(covering, []);
	assert(labels >= 8, `${labels} labels`);
}));
