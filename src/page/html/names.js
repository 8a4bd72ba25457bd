'use strict';
// Names as they are searched, and as they are cut to fit.

/**
 * Without case and accents, however those are encoded.
 * @param {string} text
 */
function folded(text) {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toUpperCase();
}

/**
 * Labels of about `length` letters, each showing where its name differs from the most similar one.
 * @param {string[]} names
 * @param {number} length
 */
function distinctLabels(names, length) {
  const spelled = names.map((name) => [...name]);
  const labels = spelled.map((letters, own) => {
    if (letters.length <= length) return names[own];
    const shared = Math.max(0, ...spelled.map((other, i) =>
      (i === own ? 0 : [...letters, null].findIndex((letter, at) => letter !== other[at]))));
    const end = letters.length - shared < length ? letters.length
      : Math.max(length - 1, shared + Math.floor(length / 2));
    const start = Math.max(0, end - length + 1);
    return `${start > 0 ? '…' : ''}${letters.slice(start, end).join('')}${end < letters.length ? '…' : ''}`;
  });
  return labels.map((label, i) =>
    (labels.indexOf(label) === labels.lastIndexOf(label) ? label : `${label} (${i + 1})`));
}
