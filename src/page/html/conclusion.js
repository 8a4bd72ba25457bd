'use strict';
// What the page comes to, in a headline and a few lines.

// The largest change with the most telling verdict, if any is proven.
function notableChange(series) {
  const changes = series.flatMap(({ title, gate }) => gate.map((row) => ({ title, ...row })));
  const size = (row) => Math.abs(row.delta_pct ?? Infinity);
  for (const verdict of ['now_failing', 'regressed', 'improved']) {
    const [row] = changes.filter((each) => each.verdict === verdict).sort((a, b) => size(b) - size(a));
    if (!row) continue;
    if (verdict === 'now_failing') return `${row.title}: ${row.note ?? 'now failing'}.`;
    const percent = row.delta_pct === null ? '' : `, ${change(row.delta_pct)} (${intervalText(row)})`;
    if (row.stat === 'slow') {
      return `${row.title}: slow samples went from ${count(row.base_slow)} to ${count(row.head_slow)} an execution.`;
    }
    return `${row.title}: ${row.stat} went from ${duration(row.base_us)} to ${duration(row.head_us)}${percent}.`;
  }
  return null;
}

// In the words of `latdb diff`, whose first sentence is the headline.
function comparisonConclusion({ series, totals }) {
  const [headline, ...rest] = totals.conclusion.split(/(?<=\.) /);
  const fails = (one) => ['now_failing', 'regressed'].includes(one.verdict);
  const isWhole = series.length === totals.series || !series.every(fails);
  const where = totals.tone === 'bad' && isWhole
    ? ` in ${count(series.filter(fails).length)} of ${count(totals.series)} series` : '';
  return {
    tone: totals.tone,
    headline: headline.replace(/\.$/, '') + where,
    lead: notableChange(series),
    notes: [...rest, totals.legend || 'The intervals hold together with 95% confidence.', totals.warning],
  };
}

function reportConclusion({ series, totals }) {
  const slowest = series.reduce((a, b) => (b.sides[0].p99_us > a.sides[0].p99_us ? b : a));
  const { p50_us: p50, p99_us: p99, max_us: max } = slowest.sides[0];
  const failed = totals.n_failed > 0 ? `; ${count(totals.n_failed)} failed` : '';
  return {
    tone: totals.n_failed > 0 ? 'caution' : 'neutral',
    headline: `${counted(totals.n, 'timed sample')} in ${count(totals.series)} series${failed}`,
    lead: p99 !== null && `${series.length > 1 ? 'The slowest is ' : ''}${slowest.title}: ` +
      `p50 ${duration(p50)}, p99 ${duration(p99)}, max ${duration(max)}.`,
  };
}

function conclusion(page) {
  let result = { tone: 'neutral', headline: 'There are no samples' };
  if (page.series.length > 0) result = (page.runs.length === 2 ? comparisonConclusion : reportConclusion)(page);
  else if (page.profile) result.headline = profileHeadline(page.profile);
  const { tone, headline, lead, notes = [] } = result;
  return html('section', { id: 'conclusion', class: tone },
    html('h2', {}, headline),
    lead && html('p', {}, lead),
    notes.length > 0 && html('p', { class: 'muted' }, notes.filter(Boolean).join(' ')));
}
