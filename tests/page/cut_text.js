// Runs in the page.

/** The texts that a reader cannot see whole. Only a flame graph may shorten names. */
export function cutTexts() {
	const cut = [];
	const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
	const range = document.createRange();
	while (walker.nextNode()) {
		const parent = walker.currentNode.parentElement;
		if (!parent || parent.closest('script, .unseen, .flame, .tip')) continue;
		range.selectNode(walker.currentNode);
		const text = range.getBoundingClientRect();
		for (let /** @type {Element | null} */ frame = parent; frame && text.width; frame = frame.parentElement) {
			if (!frame.matches('html, .card, td') && getComputedStyle(frame).overflowX === 'visible') continue;
			const { left, right } = frame.getBoundingClientRect();
			if (text.left < left - 1 || text.right > right + 1) cut.push(walker.currentNode.textContent);
		}
	}
	if (document.documentElement.scrollWidth > document.documentElement.clientWidth) cut.push('(the page is wider than the window)');
	return [...new Set(cut)];
}
