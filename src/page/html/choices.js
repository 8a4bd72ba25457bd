'use strict';
// Lists that keep a table to the rows with one value, such as one metric.

/**
 * Nothing where the rows leave no choice.
 * @template Row
 * @param {{label: string, valueOf: (row: Row) => string | null}} choice
 * @param {Row[]} rows
 * @param {() => void} onChange
 */
function choiceList({ label, valueOf }, rows, onChange) {
  const values = [...new Set(rows.flatMap((row) => valueOf(row) ?? []))].sort(NATURAL_ORDER.compare);
  if (values.length < 2) return null;
  /** @type {HTMLSelectElement} */
  const list = html('select', { 'aria-label': label, change: onChange },
    [`Every ${label}`, ...values].map((text) => html('option', {}, text)));
  return {
    list,
    /** @param {Row} row */
    keeps: (row) => list.selectedIndex === 0 || valueOf(row) === values[list.selectedIndex - 1],
  };
}

/**
 * The first row that has most of the words of `text`, as the same series has with another metric.
 * @template Row
 * @param {string} text
 * @param {Row[]} rows At least one.
 * @param {(row: Row) => string} textOf
 */
function mostAlike(text, rows, textOf) {
  const words = new Set(text.split(' '));
  const shared = rows.map((row) => textOf(row).split(' ').filter((word) => words.has(word)).length);
  return rows[shared.indexOf(extent(shared)[1])];
}
