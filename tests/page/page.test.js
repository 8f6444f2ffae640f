// Drives the pages of real runs as a user would. The cases share one browser.
import './cases/views.js';
import './cases/history.js';
import './cases/routines.js';
import './cases/numbers.js';
import './cases/layout.js';
import './cases/screen_readers.js';
