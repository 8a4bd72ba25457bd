'use strict';
// A series across the stored runs, with the steps and alerts of `latdb trend`.

/** @param {Trend['steps'][number]} step */
function stepText({ stat, percent, is_relative: isRelative }) {
  return `${stat} ${percent === undefined ? 'from 0' : change(percent)}${isRelative ? ' against the suite' : ''}`;
}

/**
 * @param {TrendAlert} alert
 * @param {Scale} scale
 */
function alertText({ level, limit, with_suite: withSuite }, scale) {
  if (withSuite) return 'slower along with the suite';
  return `p50 beyond ${scale.text(limit ?? null)}${level === undefined ? '' : `, accepted at ${scale.text(level)}`}`;
}

/**
 * @param {Page} page
 * @param {Series} series
 * @param {Trend} trend
 * @returns {Plot}
 */
function trendPlot(page, { scale }, { p50, p99, steps, alerts }) {
  const runs = page.trend_runs;
  const labels = distinctLabels(runs.map((run) => run.name), 11);
  // Runs that are left out take one empty place.
  const slots = runs.flatMap((run, i) => (i > 0 && run.number > runs[i - 1].number + 1 ? [null, i] : [i]));
  /** @param {number} run */
  const placeOf = (run) => slots.indexOf(run);
  /** @param {Figure[]} values */
  const spread = (values) => slots.map((run) => (run === null ? null : values[run]));
  const total = runs[runs.length - 1].number;
  /** @type {Plot} */
  const plot = linesPlot({
    kind: 'trend',
    title: 'Across runs',
    note: [`${runs.length < total ? `${runs.length} of ` : ''}${counted(total, 'run')}, oldest first`,
      ...steps.slice(-3).map((step) => `${stepText(step)} at ${labels[step.run]}`),
      alerts.length > 0 && counted(alerts.length, 'alert'), ...page.trend_warnings].filter(Boolean).join(' · '),
    x: fixedAxis((/** @type {number} */ place) => (place + 0.5) / slots.length,
      labels.map((label, run) => ({ value: placeOf(run), label }))),
  }, scale, slots.map((_, place) => place),
  [{ style: 'trend', label: 'p50', data: spread(p50) }, { style: 'trend tail', label: 'p99', data: spread(p99) }], String);

  const stepKey = { style: 'thin caution', label: 'step' };
  const alertKey = { style: 'bad', label: 'alert' };
  return {
    ...plot,
    legend: [...plot.legend, ...(steps.length > 0 ? [stepKey] : []), ...(alerts.length > 0 ? [alertKey] : [])],
    marks: (pen) => [steps.map((step) => pen.rule(stepKey.style, placeOf(step.run) - 0.5)), plot.marks(pen),
      pen.dots(alertKey.style, alerts.map((alert) => [placeOf(alert.run), p50[alert.run]]), 5)],
    stops: runs.map(({ name, created, tags }, run) => ({
      x: placeOf(run),
      heading: `${name}, ${created}`,
      rows: [...plot.stops[placeOf(run)].rows,
        ...steps.filter((step) => step.run === run).map((step) => ({ ...stepKey, text: stepText(step) })),
        ...alerts.filter((alert) => alert.run === run).map((alert) => ({ ...alertKey, text: alertText(alert, scale) })),
        ...(tags ? [{ label: tags, text: '' }] : [])],
    })),
  };
}

/**
 * A sentence on the alerts of the page's last run, if it has any.
 * @param {Page} page
 */
function alertSentence({ runs, series, trend_runs: history, trend_warnings: warnings }) {
  const own = history.findIndex((run) => run.name === runs[runs.length - 1].name);
  const alerted = series.flatMap((one) =>
    (one.plots?.trend?.alerts ?? []).filter((alert) => alert.run === own).map((alert) => ({ one, alert })));
  if (alerted.length === 0) return null;
  const { one, alert } = alerted[0];
  const since = alert.since === undefined ? '' : `, since ${history[alert.since].name}`;
  const others = alerted.length > 1 ? ` So ${alerted.length > 2 ? 'do' : 'does'} ${counted(alerted.length - 1, 'other')}.` : '';
  return `Against earlier runs, ${one.title} raises an alert: ${alertText(alert, one.scale)}${since}.${others}` +
    warnings.map((warning) => ` But ${warning}.`).join('');
}
