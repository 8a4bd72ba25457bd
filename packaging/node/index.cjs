'use strict';

const path = require('node:path');

/**
 * The path of the extension.
 * @returns {string}
 */
function getLoadablePath() {
  return path.join(__dirname, 'lib', 'latdb', 'latdb.so');
}

/**
 * Adds latdb's functions to a database of better-sqlite3, node:sqlite or sqlite3.
 * @param {import('./index.cjs').Database} db
 * @returns {void}
 */
function load(db) {
  db.loadExtension(getLoadablePath());
}

module.exports = { getLoadablePath, load };
