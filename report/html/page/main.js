// The frame of the page, and which view the URL puts into it.
import { codeTablesView, openmpView } from './code_tables.js';
import { data, rowsOf, wholeCount } from './data.js';
import { diffFlameView, diffOverview } from './diff.js';
import { fill, h, hideTip } from './dom.js';
import { flameView } from './flame.js';
import { mpiView } from './mpi.js';
import { overviewView } from './overview.js';
import { ranksView } from './ranks.js';
import { ratesView } from './rates.js';
import { ioView, memoryView } from './resources.js';
import { sourceView } from './source.js';
import { go, hrefTo, param } from './state.js';
import { timelineView } from './timeline.js';

/** @type {[name: string, title: string, show: (() => import('./dom.js').Child[]) | false][]} */
const ALL_VIEWS = data.kind === 'diff'
	? [['overview', 'Overview', diffOverview], ['flame', 'Flame graph', diffFlameView]]
	: [
		['overview', 'Overview', overviewView],
		['tables', 'Functions', codeTablesView],
		['flame', 'Flame graph', flameView],
		['source', 'Source', sourceView],
		['timeline', 'Timeline', rowsOf('tracks').length > 0 && timelineView],
		['mpi', 'MPI', wholeCount('mpi') > 0 && mpiView],
		['openmp', 'OpenMP', wholeCount('openmp') > 0 && openmpView],
		['ranks', 'Ranks', ranksView],
		['rates', 'IPC and roofline', ratesView],
		['io', 'I/O', wholeCount('io') > 0 && ioView],
		['memory', 'Memory', memoryView],
	];
const VIEWS = ALL_VIEWS.flatMap(([name, title, show]) => (show ? [{ name, title, show }] : []));

const program = data.kind === 'diff' ? data.sides.at(-1).program : data.run.program;
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const header = h('header');
const content = h('main', { tabindex: -1 });
let lastView = '';

function subtitle() {
	if (data.kind === 'diff') return data.scaling ? `${data.scaling} scaling` : 'comparison';
	const started = new Date(1000 * data.started);
	return [data.compiler, data.run.scope && `only ${data.run.scope}${data.run.estimated ? ' (an estimate)' : ''}`,
		data.partial && !data.run.scope && 'selected ranks and threads only',
		data.started > 0 && started.toJSON()?.replace(/T(..:..).*/, ' $1 UTC')].filter(Boolean).join('  ·  ');
}

function render() {
	const view = VIEWS.find(({ name }) => name === param('view')) ?? VIEWS[0];
	const isDark = param('theme') ? param('theme') === 'dark' : prefersDark.matches;
	const focused = document.activeElement?.id;
	hideTip();
	document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
	document.title = `${program}: ${view.title}`;
	fill(header,
		h('div', { class: 'title' }, h('h1', {}, program), h('span', {}, subtitle()), h('span', { class: 'brand' }, 'sample-run'),
			h('button', { id: 'theme', onclick: () => go({ theme: isDark ? 'light' : 'dark' }) }, isDark ? 'Light' : 'Dark')),
		h('nav', { 'aria-label': 'Views' }, VIEWS.map(({ name, title }, index) => h('a', {
			id: `view-${name}`, href: hrefTo(name), title: index < 9 && `Key ${index + 1}`, 'aria-current': name === view.name && 'page',
		}, title))));
	const scrolled = view.name === lastView ? scrollY : 0;
	fill(content, view.show());
	scrollTo(0, scrolled);
	if (lastView) (document.getElementById(focused ?? '') ?? content).focus({ preventScroll: true });
	// A wait that was picked from far down its table is shown further up.
	if (param('wait')) document.getElementById('tracks')?.scrollIntoView({ block: 'nearest' });
	lastView = view.name;
}

/** @param {KeyboardEvent} event */
function followShortcut(event) {
	if (event.ctrlKey || event.metaKey || event.altKey || /** @type {Element} */ (event.target).matches('input, select')) return;
	const view = VIEWS[Number(event.key) - 1];
	const search = event.key === '/' && content.querySelector('input[type=search]');
	if (view) location.hash = hrefTo(view.name);
	if (search instanceof HTMLElement) {
		event.preventDefault();
		search.focus();
	}
}

document.getElementById('unready')?.replaceWith(header, content);
addEventListener('hashchange', render);
addEventListener('keydown', followShortcut);
prefersDark.addEventListener('change', render);
render();
