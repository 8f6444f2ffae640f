// Names, roles and contrast, by axe-core's rules for WCAG 2.1 AA and its best practices.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import { pageTest, showView } from '../pages.js';

/** @type {[file: string, views: string[]][]} */
const PAGES_AND_VIEWS = [
	['roofline.html', ['overview', 'tables&functions-rows=8', 'flame&find=steady', 'routine&name=steady', 'source&line=21', 'timeline&wait=1&span=x', 'mpi', 'ranks', 'rates', 'memory']],
	['diff.html', ['overview', 'flame']],
	['scaling.html', ['overview']],
];

// A box of the flame graph may show only the end of the name that is read out.
const OPTIONS = { resultTypes: ['violations'], preload: false, rules: { 'label-content-name-mismatch': { enabled: false } } };

// Only the contrast depends on the theme. Each browser takes one theme, to save time.
const theme = process.env.PAGE_BROWSER === 'firefox' ? 'dark' : 'light';

for (const [file, views] of PAGES_AND_VIEWS) {
	pageTest(`${file} has names and contrast in the ${theme} theme`, file, `theme=${theme}`, async (page) => {
		await page.evaluate(`${axe.source}; null`);
		const faults = [];
		for (const view of views) {
			await showView(page, `view=${view}`);
			/** @type {axe.AxeResults} */
			const { violations } = await page.evaluate(`axe.run(${JSON.stringify(OPTIONS)}).then(({ violations }) => ({ violations }))`);
			faults.push(...violations.map(({ id, nodes }) => `${view}: ${id}: ${nodes[0].html.slice(0, 200)}: ${nodes[0].failureSummary}`));
		}
		assert.deepEqual(faults, []);
	});
}
