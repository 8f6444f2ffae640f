// Usage: node time_views.js PAGE ROUNDS
// Prints as JSON, for each view, the seconds from opening the file at that view until it is painted.
import { pathToFileURL } from 'node:url';
import { launchBrowser } from './browser.js';

const url = pathToFileURL(process.argv[2]).href;
const browser = await launchBrowser();
/** @type {Record<string, number[]>} */
const seconds = { overview: [], tables: [], flame: [], source: [], timeline: [], mpi: [], ranks: [] };
for (let round = 0; round < Number(process.argv[3]); round++) {
	for (const view in seconds) {
		const page = await browser.newPage();
		await page.goto(`${url}#view=${view}`);
		await page.locator(`#view-${view}[aria-current]`).waitFor({ state: 'attached' });
		seconds[view].push(await page.evaluate(async () => {
			for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
			return performance.now() / 1000;
		}));
		await page.close();
	}
}
await browser.close();
console.log(JSON.stringify(seconds));
