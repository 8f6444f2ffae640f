// The frame of the page, and which view the URL puts into it.
import { codeTablesView, openmpView } from './code_tables.js';
import { data, rowsOf, wholeCount } from './data.js';
import { diffFlameView, diffOverview } from './diff.js';
import { fill, h, hideTip, warning } from './dom.js';
import { flameView } from './flame.js';
import { mpiView } from './mpi.js';
import { overviewView } from './overview.js';
import { currentPosition, enterEntry } from './positions.js';
import { ranksView } from './ranks.js';
import { ratesView } from './rates.js';
import { ioView, memoryView } from './resources.js';
import { routineView } from './routine.js';
import { sourceView } from './source.js';
import { checked, hrefTo, param, refusedKeys, remember } from './state.js';
import { fitTables } from './table.js';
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
// Names lead here, and no tab does.
const ROUTINE_VIEW = data.kind === 'diff' ? [] : [{ name: 'routine', title: 'Routine', show: routineView }];

const program = data.kind === 'diff' ? data.sides.at(-1).program : data.run.program;
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const header = h('header');
const content = h('main', { tabindex: -1 });
let lastView = '';
// Once chosen it stays, whatever an earlier URL says.
let theme = param('theme');

function subtitle() {
	if (data.kind === 'diff') return data.scaling ? `${data.scaling} scaling` : 'comparison';
	const started = new Date(1000 * data.started);
	return [data.compiler, data.run.scope && `only ${data.run.scope}${data.run.estimated ? ' (an estimate)' : ''}`,
		data.partial && !data.run.scope && 'selected ranks and threads only',
		data.started > 0 && started.toJSON()?.replace(/T(..:..).*/, ' $1 UTC')].filter(Boolean).join('  ·  ');
}

/** @param {string} current the name of a view */
function fillHeader(current) {
	const isDark = theme ? theme === 'dark' : prefersDark.matches;
	const switchTheme = () => {
		theme = isDark ? 'light' : 'dark';
		render();
	};
	document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
	fill(header,
		h('div', { class: 'title' }, h('h1', {}, program), h('span', {}, subtitle()), h('span', { class: 'brand' }, 'sample-run'),
			h('button', { id: 'theme', onclick: switchTheme }, isDark ? 'Light' : 'Dark')),
		h('nav', { 'aria-label': 'Views' }, VIEWS.map(({ name, title }, index) => h('a', {
			id: `view-${name}`, href: hrefTo(name), title: index < 9 && `Key ${index + 1}`, 'aria-current': name === current && 'page',
		}, title))));
}

function refusal() {
	const asked = [...refusedKeys].map((key) => `${key} “${param(key)}”`).join(' or ');
	return asked && h('div', { role: 'alert' }, warning(`This page has no ${asked}, so that part of the URL is ignored.`));
}

function render() {
	const [before, visited] = [currentPosition(), enterEntry()];
	if (theme !== param('theme')) remember({ theme });
	refusedKeys.clear();
	const view = checked('view', [...VIEWS, ...ROUTINE_VIEW].find(({ name }) => name === param('view'))) ?? VIEWS[0];
	const shown = view.name === 'routine' ? param('name') : view.title;
	hideTip();
	document.title = `${program}: ${shown}`;
	fillHeader(view.name);
	const cards = view.show();
	fill(content, refusal(), cards);
	fitTables();
	scrollTo(0, visited?.top ?? (shown === lastView ? before.top : 0));
	if (lastView) (document.getElementById((visited ?? before).focus) ?? content).focus({ preventScroll: true });
	// A wait that was picked from far down its table is shown further up.
	if (!visited && before.focus.startsWith('wait-')) document.getElementById('tracks')?.scrollIntoView({ block: 'nearest' });
	// The listing first scrolls to its line by itself.
	if (visited) queueMicrotask(() => document.getElementById('listing')?.scrollTo(0, visited.listing));
	lastView = shown;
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
addEventListener('resize', () => fitTables());
addEventListener('keydown', followShortcut);
prefersDark.addEventListener('change', render);
render();
