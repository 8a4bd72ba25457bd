'use strict';
// What the page comes to, in a headline and a few lines.

/** @typedef {{tone: Tone, headline: string, leads: unknown[], notes?: string[]}} Conclusion */

/** @param {string} text */
function asSentence(text) {
  return text && `${text[0].toUpperCase()}${text.slice(1)}${text.endsWith('.') ? '' : '.'}`;
}

/**
 * Why a statistic has its verdict.
 * @param {Series} one
 * @param {GateRow} row
 */
function reasonOf(one, row) {
  const [base, head] = judgedFigures(row);
  const isJudged = row.over_budget || ['regressed', 'improved', 'faster'].includes(row.verdict);
  if (row.verdict === 'now_failing' || !isJudged) {
    const isOfSeries = ['now_failing', 'removed'].includes(row.verdict);
    return isOfSeries ? row.note ?? verdictWords(row.verdict) : `${row.stat} has the verdict “${verdictWords(row.verdict)}”`;
  }
  if (row.stat.endsWith('slow')) return `${row.stat} samples went from ${base} to ${head} an execution`;
  if (isRateStat(row.stat)) {
    return row.over_budget && (row.stat === 'met' || !row.budget.endsWith('%'))
      ? `${row.stat} is ${head}, under its floor of ${row.budget}; in base it is ${base}`
      : `${row.stat} went from ${base} to ${head}${row.delta_pct === null ? '' : `, ${change(row.delta_pct)}`}`;
  }
  const stat = hasExecutions(one) ? `a typical execution’s ${row.stat}` : row.stat;
  const isLimit = !/^[+-]|%$/.test(row.budget);
  if (isLimit && row.note?.includes('failed')) return row.note;
  if (isLimit && row.over_budget) return `${stat} is ${head}, ${row.note?.startsWith('under') ? 'under' : 'over'} its limit of ${row.budget}; in base it is ${base}`;
  const percent = row.delta_pct === null ? '' : `, ${change(row.delta_pct)} (${intervalText(row)})`;
  return `${stat} went from ${base} to ${head}${percent}`;
}

/**
 * The series that fails worst and the one that regressed most, each with all that is wrong in it.
 * Without those, what comes nearest, or else the largest improvement.
 * @param {Page} page
 */
function notableChanges({ series, totals }) {
  /** @type {(isWrong: (row: GateRow) => unknown, ending?: string) => unknown} */
  const firstWith = (isWrong, ending = '') => {
    const one = series.find((each) => each.gate.some(isWrong));
    if (!one) return null;
    return [seriesLink(one), `: ${[...new Set(one.gate.filter(isWrong).map((row) => reasonOf(one, row)))].join('; ')}${ending}.`];
  };
  const improved = series.flatMap((one) => one.gate.filter((row) => ['improved', 'faster'].includes(row.verdict)))
    .sort((a, b) => Math.abs(b.delta_pct ?? 0) - Math.abs(a.delta_pct ?? 0));
  if (totals.failing > 0) return ['now_failing', 'regressed'].map((verdict) => firstWith((row) => row.verdict === verdict));
  return [firstWith((row) => row.verdict === 'slower') ??
    firstWith((row) => row.over_budget, ', but that is not proven') ??
    firstWith((row) => totals.has_failed && VERDICTS[row.verdict]?.tone === 'caution') ??
    firstWith((row) => row === improved[0])];
}

/**
 * In the words of `latdb diff`, whose first sentence is the headline. A strict gate that fails for
 * what is undecided takes its place.
 * @param {Page} page
 * @returns {Conclusion}
 */
function comparisonConclusion(page) {
  const { totals } = page;
  const sentences = totals.conclusion.split(/(?<=\.) /);
  const outcome = asSentence(totals.outcome);
  const isUnjudged = totals.has_failed && totals.tone !== 'bad';
  if (!isUnjudged) sentences.splice(totals.has_failed && totals.failing === 0 ? 0 : sentences.length, 0, outcome);
  const [headline, ...rest] = sentences;
  const where = totals.failing > 0 && totals.series > 1 ? ` in ${count(totals.failing)} of ${count(totals.series)} series` : '';
  return {
    tone: totals.tone,
    headline: headline.replace(/\.$/, '') + where,
    leads: [...notableChanges(page), isUnjudged && outcome, ...totals.causes.map(([title, ...details]) =>
      [html('b', {}, title), details.map((detail) => [html('br', {}), detail])])],
    notes: [...rest, totals.remarks],
  };
}

/**
 * @param {Page} page
 * @returns {Conclusion}
 */
function reportConclusion({ series, totals }) {
  /** @type {(one: Series, name: string) => Figure} */
  const figure = (one, name) => one.sides[0]?.[name] ?? null;
  const alike = series.filter((one) => one.isOfFirstMetric);
  const costliest = alike.reduce((a, b) => ((figure(b, 'total_us') ?? -1) > (figure(a, 'total_us') ?? -1) ? b : a), alike[0] ?? series[0]);
  const [total, rate] = [figure(costliest, 'total_us'), figure(costliest, 'per_s')];
  const cost = alike.length > 1 && total
    ? ` ${costliest.scale.text === duration ? 'takes most time' : 'has the largest total'}: ` +
      `${costliest.scale.text(total)}, ${sampleShare(100 * total / totals.total_us)} of all, ` +
      `in ${counted(figure(costliest, 'n'), 'sample')}${rate === null ? '' : ` at ${rateText(rate)}`};` : ':';
  const figures = ['p50', 'p99', 'max'].map((name) => `${name} ${costliest.scale.text(figure(costliest, `${name}_us`))}`);
  const failing = totals.failing_most;
  const failingRow = series.find((one) => one.title === failing?.title);
  const others = totals.broken > 1 ? ` So ${totals.broken > 2 ? 'do' : 'does'} ${counted(totals.broken - 1, 'other')}.` : '';
  const samples = `${counted(totals.n, 'timed sample')} in ${count(totals.series)} series` +
    (totals.n_failed > 0 ? `; ${count(totals.n_failed)} failed` : '');
  return {
    tone: totals.broken > 0 ? 'bad' : totals.n_failed > 0 || series.some((one) => one.alert) ? 'caution' : 'neutral',
    headline: totals.broken > 0 ? `A limit is broken in ${count(totals.broken)} of ${count(totals.series)} series` : samples,
    leads: [
      totals.broken > 0 && [seriesLink(series[0]), ` breaks a limit: ${series[0].broken}.${others}`],
      figure(costliest, 'p99_us') !== null && [seriesLink(costliest), `${cost} ${figures.join(', ')}.`],
      failing && alike.length > 1 &&
        [failingRow ? seriesLink(failingRow) : failing.title, ` fails most often: ${failedText(failing)}.`],
    ],
    notes: [totals.broken > 0 ? `${samples}.` : series.some((one) => one.broken === '') ? 'The limits hold.' : ''],
  };
}

/** @param {Page} page */
function conclusion(page) {
  /** @type {Conclusion} */
  let result = { tone: 'neutral', headline: 'There are no samples', leads: [] };
  if (page.series.length > 0) result = (page.runs.length === 2 ? comparisonConclusion : reportConclusion)(page);
  else if (page.profile) result = profileConclusion(page.profile);
  if (page.loads) {
    const sweeps = loadsConclusion(page, page.loads);
    // Some loads of a sweep are meant to break its limits, so that is no news.
    result = { ...result, ...sweeps, leads: sweeps.headline ? sweeps.leads : [...sweeps.leads, ...result.leads] };
  }
  const { tone, headline, leads, notes = [] } = result;
  return html('section', { id: 'conclusion', class: tone },
    html('h2', {}, headline),
    [...leads, findingSentence(page), childSpanSentence(page), ...historySentences(page)].map((lead) => lead && html('p', {}, lead)),
    notes.some(Boolean) && html('p', { class: 'muted' }, notes.filter(Boolean).join(' ')),
    page.warnings.map((warning) => html('p', { class: 'warning caution' }, `Warning: ${warning}`)));
}
