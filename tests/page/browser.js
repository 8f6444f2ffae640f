// Chromium from PATH, or $CHROMIUM, with no network.
import { execSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export function launchBrowser() {
	return chromium.launch({
		executablePath: process.env.CHROMIUM ?? execSync('command -v chromium', { encoding: 'utf8' }).trim(),
		args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND'],
	});
}
