// A browser from PATH, or from $CHROMIUM or $FIREFOX, with no network.
import { execSync } from 'node:child_process';
import { chromium, firefox } from 'playwright-core';

/** @param {string} command */
const pathOf = (command) => execSync(`command -v ${command}`, { encoding: 'utf8' }).trim();

export function launchBrowser(name = 'chromium') {
	if (name === 'firefox') {
		return firefox.launch({
			channel: 'moz-firefox', // an ordinary Firefox, driven through WebDriver BiDi
			executablePath: process.env.FIREFOX ?? pathOf('firefox-esr'),
			// Playwright cannot switch this one's colour scheme, so it is dark from the start.
			firefoxUserPrefs: { 'network.dns.disabled': true, 'network.proxy.type': 0, 'ui.systemUsesDarkTheme': 1 },
		});
	}
	return chromium.launch({
		executablePath: process.env.CHROMIUM ?? pathOf('chromium'),
		args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND'],
	});
}
