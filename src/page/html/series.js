'use strict';
// The table of series, and the plots of the selected one. src/page/page_series.hpp describes its data.

const VERDICTS = {
  now_failing: { tone: 'bad', sign: '✕' },
  regressed: { tone: 'bad', sign: '▲' },
  removed: { tone: 'caution', sign: '−' },
  added: { tone: 'neutral', sign: '+' },
  inconclusive: { tone: 'caution', sign: '?' },
  too_few_samples: { tone: 'caution', sign: '?' },
  improved: { tone: 'good', sign: '▼' },
  ok: { tone: 'neutral', sign: '✓' },
};

function readSeries({ legend, rows, plots }) {
  const record = (names, cells) => Object.fromEntries(names.map((name, i) => [name, cells[i]]));
  const word = (index) => (index === null ? null : legend.words[index]);
  return rows.map(([title, verdict, reports, gate], place) => ({
    title,
    place,
    verdict: word(verdict),
    sides: reports.map((cells) => cells && record(legend.report_columns, cells)),
    gate: gate.map((cells) => ({
      ...record(legend.gate_numbers, cells),
      ...record(legend.gate_words, cells.slice(legend.gate_numbers.length).map(word)),
    })),
    plots: plots[place],
  }));
}

function verdictWords(verdict) {
  return verdict.replaceAll('_', ' ');
}

function verdictBadge(verdict) {
  if (verdict === null) return DASH;
  const { tone, sign } = VERDICTS[verdict];
  return html('span', { class: `verdict ${tone}` }, `${sign}\u00a0${verdictWords(verdict)}`);
}

function intervalText({ low_pct: low, high_pct: high }) {
  if (low === null && high === null) return 'no interval';
  if (low === null) return `at most ${change(high)}`;
  return high === null ? `at least ${change(low)}` : `${change(low)} to ${change(high)}`;
}

// Draws changes with their intervals, all on one scale, on which halving mirrors doubling.
function intervalGauges(series) {
  const width = 76;
  const ratio = (percent) => Math.log(Math.max(1 + percent / 100, 1e-9));
  const sizes = series.flatMap((one) => one.gate).map((row) => Math.abs(ratio(row.delta_pct ?? 0)));
  const reach = clamp(extent(sizes)[1] * 1.25, 0.15, 1.5);
  const x = (percent) => clamp(0.5 + ratio(percent) / reach / 2, 0.04, 0.96) * width;
  return (row) => svg('svg',
    { class: `gauge ${VERDICTS[row.verdict].tone}`, width, height: 16, 'aria-hidden': 'true' },
    svg('line', { class: 'axis', x1: width / 2, x2: width / 2, y1: 0, y2: 16 }),
    svg('line', {
      class: 'range', x1: x(row.low_pct ?? -100), x2: x(row.high_pct ?? Infinity), y1: 8, y2: 8,
      'stroke-dasharray': row.low_pct === null || row.high_pct === null ? '1 3' : null,
    }),
    svg('rect', { x: x(row.delta_pct) - 3, y: 5, width: 6, height: 6, rx: 3 }));
}

function fromTo(base, head, text) {
  if (base === null && head === null) return DASH;
  return [html('small', {}, `${base === null ? 'none' : text(base)} → `), head === null ? 'none' : text(head)];
}

// A series has its worst verdict, so this names the percentiles that fared better, and any other
// statistic that is not ok, since those have no column.
function otherVerdicts(one) {
  const others = one.gate.filter((row) => (['p50', 'p99'].includes(row.stat)
    ? row.verdict !== one.verdict : row.verdict !== 'ok'));
  return others.length > 0 && html('small', { class: 'below' },
    others.map((row) => `${row.stat} ${verdictWords(row.verdict)}`).join(', '));
}

// A change over budget stands out even where it is not proven.
function changeTone(row) {
  const { tone } = VERDICTS[row.verdict];
  if (tone === 'bad' || tone === 'good') return tone;
  return row.over_budget ? 'caution' : null;
}

function comparisonColumns(series) {
  const gauge = intervalGauges(series);
  const ofStat = (stat) => {
    const judged = (one) => one.gate.find((row) => row.stat === stat);
    const time = (one, side) =>
      judged(one)?.[side === 0 ? 'base_us' : 'head_us'] ?? one.sides[side]?.[`${stat}_us`] ?? null;
    const delta = (one) => judged(one)?.delta_pct ?? null;
    return [{
      id: stat, title: stat, kind: 'wide', key: (one) => time(one, 1),
      cell: (one) => fromTo(time(one, 0), time(one, 1), duration),
    }, {
      id: `${stat}_change`, title: `${stat} change`, key: delta,
      cell: (one) => (delta(one) === null ? DASH : [
        html('span', { class: 'stack' },
          html('b', { class: changeTone(judged(one)) }, change(delta(one))),
          html('small', { class: 'below wide' }, intervalText(judged(one)))),
        gauge(judged(one))]),
    }];
  };
  const samples = (one, side) => one.sides[side]?.n ?? null;
  return [
    {
      id: 'verdict', title: 'Verdict', kind: 'left', ascending: true,
      key: (one) => one.place, cell: (one) => [verdictBadge(one.verdict), otherVerdicts(one)],
    },
    ...ofStat('p50'), ...ofStat('p99'),
    {
      id: 'n', title: 'Samples', kind: 'spare', key: (one) => samples(one, 1),
      cell: (one) => fromTo(samples(one, 0), samples(one, 1), count),
    },
  ];
}

function reportFigures() {
  const time = (title, kind) => ({ id: `${title}_us`, title, kind, text: duration });
  return [{ id: 'n', title: 'Samples', text: count }, { id: 'n_failed', title: 'Failed', text: count },
    time('min', 'wide'), time('p50'), time('p95', 'wide'), time('p99'), time('max', 'wide'), time('mean', 'wide')];
}

function reportColumns() {
  return reportFigures().map(({ id, title, text, kind }) =>
    ({ id, title, kind, key: (one) => one.sides[0][id], cell: (one) => text(one.sides[0][id]) }));
}

function plainTable(id, columns, rows) {
  return html('div', { class: 'scroller', id }, html('table', {},
    html('thead', {}, html('tr', {}, columns.map(({ title, kind }) => html('th', { class: kind }, title)))),
    html('tbody', {}, rows.map((cells) =>
      html('tr', {}, cells.map((cell, i) => html('td', { class: columns[i].kind }, cell)))))));
}

// Both runs' figures, and each verdict with its grounds.
function comparisonDetail(page, one) {
  const ifPaired = (cell) => (one.gate.some((row) => row.rounds !== null) ? [cell] : []);
  return html('div', { class: 'grounds' },
    plainTable('verdicts',
      [{ title: 'Verdict', kind: 'left' }, { title: 'Change' }, { title: 'Interval' }, { title: 'Budget', kind: 'wide' },
        ...ifPaired({ title: 'Rounds', kind: 'wide' })],
      one.gate.map((row) => [[`${row.stat} `, verdictBadge(row.verdict)], change(row.delta_pct),
        row.delta_pct === null ? DASH : intervalText(row), row.budget, ...ifPaired(count(row.rounds))])),
    plainTable('figures', [{ title: 'Run', kind: 'left' }, ...reportFigures()], page.runs.map((run, i) => [
      [legendKey(run.style), run.style],
      ...reportFigures().map(({ id, text }) => text(one.sides[i]?.[id] ?? null))])));
}

function seriesDetail(page, one) {
  const notes = one.gate.filter((row) => row.note).map(({ stat, note, verdict }) =>
    (note.includes(stat) || ['now_failing', 'added', 'removed'].includes(verdict) ? note : `${stat}: ${note}`));
  const missing = one.plots === null ? 'This series has no times.'
    : 'Its plots were left out to keep the page small; latdb html --name or --all draws them.';
  return [
    sectionHead(one.title, [...new Set(notes)].join(' · ')),
    page.runs.length === 2 && comparisonDetail(page, one),
    one.plots ? html('div', { class: 'charts' }, seriesPlots(page, one).map(chart))
      : html('p', { class: 'card muted' }, missing),
  ];
}

// The address names the selected series, so that a link can point at it.
function seriesSections(page) {
  const { series, totals } = page;
  const anchor = (one) => `#${new URLSearchParams({ series: one.title })}`;
  const first = series.find((one) => anchor(one) === location.hash) ?? series[0];
  const detail = html('section', { id: 'detail' }, seriesDetail(page, first));
  const { table, controls } = dataTable({
    label: 'series',
    columns: [
      { id: 'series', title: 'Series', kind: 'name', ascending: true, key: (one) => one.title, cell: (one) => one.title },
      ...(page.runs.length === 2 ? comparisonColumns(series) : reportColumns())],
    rows: series,
    searchText: (one) => `${one.title} ${verdictWords(one.verdict ?? '')}`,
    selected: first,
    onSelect(one) {
      refill(detail, seriesDetail(page, one));
      history.replaceState(null, '', anchor(one));
    },
  });
  const which = series.length < totals.series
    ? `The worst ${count(series.length)} of ${count(totals.series)}` : 'Worst first';
  return [
    html('section', { id: 'series' }, sectionHead('Series', `${which}. Select one to plot it.`, controls), table),
    detail,
  ];
}
