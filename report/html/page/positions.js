// Where the reader was in each entry of the browser's history, so that Back returns there.

/** @typedef {{top: number, listing: number, focus: string}} Position */

/** @type {Map<number, Position>} */
const positions = new Map();
let shownEntry = 0;

/** @returns {Position} */
export function currentPosition() {
	return { top: scrollY, listing: document.getElementById('listing')?.scrollTop ?? 0, focus: document.activeElement?.id ?? '' };
}

/**
 * Notes the position in the entry that was shown, and returns that in the current one, if it was visited before.
 * @returns {Position | undefined}
 */
export function enterEntry() {
	positions.set(shownEntry, currentPosition());
	if (!history.state) history.replaceState({ key: Math.random() }, '');
	shownEntry = history.state.key;
	return positions.get(shownEntry) ?? history.state.position;
}

// The browser would scroll before the view is there.
history.scrollRestoration = 'manual';
addEventListener('beforeunload', () => history.replaceState({ key: shownEntry, position: currentPosition() }, ''));
