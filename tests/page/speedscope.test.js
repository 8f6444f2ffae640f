// speedscope, from its makers' package, reads two of the exports and shows the report's times.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import { launchBrowser } from './browser.js';

const profile = mkdtempSync(`${tmpdir()}/sample-speedscope-`);
cpSync(new URL('../formats/trace-1', import.meta.url), profile, { recursive: true });
after(() => rmSync(profile, { recursive: true }));

/** @param {string} command @param {string[]} options */
function run(command, ...options) {
	const env = { ...process.env, DEBUGINFOD_URLS: '' };
	return execFileSync(`${process.env.BUILD}/bin/${command}`, [...options, profile], { env, stdio: 'pipe' });
}

/** @param {string} name */
function reportedSeconds(name) {
	/** @type {{functions: {name: string, self_s: number}[]}} */
	const report = JSON.parse(run('sample-report', '--json').toString());
	return report.functions.find((row) => row.name === name)?.self_s ?? NaN;
}

/**
 * The rows of its table of functions, each as "TOTAL (SHARE) SELF (SHARE) NAME".
 * @param {string} format
 */
async function shownRows(format) {
	const browser = await launchBrowser();
	try {
		const page = await browser.newPage({ viewport: { width: 1200, height: 1600 } });
		await page.goto(new URL('node_modules/speedscope/dist/release/index.html#view=sandwich', import.meta.url).href);
		await page.setInputFiles('input[type=file]', { name: format, mimeType: 'text/plain', buffer: run('sample-export', '--format', format) });
		await page.waitForSelector('td:has-text("MPI_Init")');
		return (await page.locator('tr').allInnerTexts()).map((row) => row.replace(/\s+/g, ' '));
	} finally {
		await browser.close();
	}
}

/** @param {string[]} rows @param {string} name @param {Record<string, number>} units */
function ownSeconds(rows, name, units) {
	const match = rows.map((row) => row.match(`\\) ([0-9,.]+)(\\S*) \\S+ ${name}( |$)`)).find(Boolean);
	assert.ok(match, `no ${name} in:\n${rows.join('\n')}`);
	return Number(match[1].replaceAll(',', '')) * units[match[2]];
}

/** @type {[string, Record<string, number>, number][]} */
const formats = [['folded', { '': 1e-6 }, 0], ['perfetto', { s: 1, ms: 1e-3, µs: 1e-6 }, 0.006]];
for (const [format, units, rounding] of formats)
	test(`speedscope reads ${format}`, async () => {
		const rows = await shownRows(format);
		for (const name of ['MPI_Init', 'MPI_Waitall', 'MPI_Finalize']) {
			const shown = ownSeconds(rows, name, units), reported = reportedSeconds(name);
			assert.ok(Math.abs(shown - reported) <= rounding * reported + 2e-6, `${name}: ${shown}, not ${reported}`);
		}
	});
