const { configs } = require('@eslint/js');

module.exports = [
  configs.recommended,
  {
    languageOptions: { ecmaVersion: 2023, sourceType: 'script' },
    // The scripts share their top-level names, which only the type checker can follow.
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }], eqeqeq: 'error' },
  },
];
