'use strict';
// The grounds of a series' verdict, in its row and above its plots.

/**
 * Of several executions the gate takes the figures of a typical one, while reports and plots pool the samples.
 * @param {Series} one
 */
function hasExecutions(one) {
  return one.sides.some((side) => side && side.sources > 1);
}

/** @param {string} stat */
function isRateStat(stat) {
  return stat === 'met' || stat.endsWith('per_s');
}

/**
 * What the gate compared, for base and head.
 * @param {GateRow} row
 * @returns {string[]}
 */
function judgedFigures(row) {
  if (row.stat === 'failed') return [row.base_failed_pct, row.head_failed_pct].map(share);
  if (isRateStat(row.stat)) return [row.base_us, row.head_us].map(row.stat === 'met' ? metText : rateText);
  return row.stat.endsWith('slow') ? [row.base_slow, row.head_slow].map(numberText) : [row.base_us, row.head_us].map(row.scale.text);
}

/** @param {{n_failed: number, n_samples: number} | null} report */
function failedText(report) {
  return report ? `${count(report.n_failed)} of ${count(report.n_samples)}` : 'none';
}

/**
 * The percentiles that get columns: the lowest and the highest that every series was judged at.
 * @param {Series[]} series
 */
function columnStats(series) {
  const shared = series[0].gate.map((row) => row.stat)
    .filter((stat) => /^p\d/.test(stat) && series.every((one) => one.gate.some((row) => row.stat === stat)));
  return shared.filter((_, i) => i === 0 || i === shared.length - 1);
}

/**
 * A series has its worst verdict. This names the columns that fared better, and gives the figures of
 * whatever else is not well, since that has no column.
 * @param {Series} one
 * @param {string[]} stats Those with columns.
 */
function verdictRemarks(one, stats) {
  const better = one.gate.filter((row) => stats.includes(row.stat) && row.verdict !== one.verdict);
  const unlisted = one.gate.filter((row) =>
    row.verdict && !stats.includes(row.stat) && !['ok', 'now_failing', 'added', 'removed'].includes(row.verdict));
  return [
    one.sides.some((side) => side && side.n_failed > 0) && `failed: ${one.sides.map(failedText).join(' → ')}`,
    ...unlisted.map((row) => `${row.stat} ${verdictWords(row.verdict)}: ${judgedFigures(row).join(' → ')}` +
      (row.delta_pct === null ? '' : `, ${change(row.delta_pct)}`)),
    better.map((row) => `${row.stat} ${verdictWords(row.verdict)}`).join(', '),
  ].map((text) => text && html('small', { class: 'below' }, text));
}

/**
 * Each verdict with its grounds, and both runs' figures.
 * @param {Page} page
 * @param {Series} one
 */
function comparisonDetail(page, one) {
  /** @type {<T>(cell: T) => T[]} */
  const ifPaired = (cell) => (one.gate.some((row) => row.rounds !== null) ? [cell] : []);
  const [base, head] = one.sides.map((side) => count(side?.sources ?? 0));
  const executions = base === head ? `${base} executions a side` : `${base} executions of base and ${head} of head`;
  return html('div', { class: 'grounds' },
    plainTable({
      id: 'verdicts',
      caption: hasExecutions(one) ? `As judged: a typical one of ${executions}` : 'As judged',
      columns: [{ title: 'Verdict', kind: 'left' }, { title: 'Change' }, { title: 'Interval' }, { title: 'Base' },
        { title: 'Head' }, { title: 'Budget' }, ...ifPaired({ title: 'Rounds', kind: 'wide' })],
    }, one.gate.map((row) => [[`${row.stat} `, row.verdict && verdictBadge(row.verdict)], change(row.delta_pct),
      row.delta_pct === null ? DASH : intervalText(row), ...judgedFigures(row), row.budget,
      ...ifPaired(count(row.rounds))])),
    plainTable({
      id: 'figures',
      caption: hasExecutions(one) ? 'As plotted: the samples of all executions, pooled' : 'All samples',
      columns: [{ title: 'Run', kind: 'left' }, ...reportFigures([one])],
    }, page.runs.map((run, side) => [[legendKey(run.style), run.style],
      ...reportFigures([one]).map(({ text }) => text(one, side))])));
}

/**
 * What the figures in the table of a comparison are.
 * @param {Page} page
 */
function gateLegend({ series, totals }) {
  const hasIntervals = series.some((one) => one.gate.some((row) => (row.low_pct ?? row.high_pct) !== null));
  const text = totals.legend || (hasIntervals && 'The intervals hold together with 95% confidence.');
  return text && html('details', { class: 'muted' }, html('summary', {}, 'What these figures are'), text);
}
