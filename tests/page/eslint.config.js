import js from '@eslint/js';

const asMarkup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'write', 'srcdoc'];

export default [js.configs.recommended, {
	rules: {
		'no-undef': 'off', // tsc knows the browser's and Node's names
		'no-shadow': 'error',
		'no-eval': 'error',
		'no-new-func': 'error',
		'no-var': 'error',
		'prefer-const': 'error',
		eqeqeq: 'error',
		'no-restricted-properties': ['error', ...asMarkup.map((property) => ({ property, message: 'Users’ text must stay text.' }))],
	},
}];
