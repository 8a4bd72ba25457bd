// @ts-nocheck
'use strict';
// The table of series, and the plots of the selected one.

const VERDICTS = {
  now_failing: { tone: 'bad', sign: '✕' },
  regressed: { tone: 'bad', sign: '▲' },
  slower: { tone: 'caution', sign: '△' },
  removed: { tone: 'caution', sign: '−' },
  added: { tone: 'neutral', sign: '+' },
  inconclusive: { tone: 'caution', sign: '?' },
  too_few_samples: { tone: 'caution', sign: '?' },
  improved: { tone: 'good', sign: '▼' },
  faster: { tone: 'neutral', sign: '▽' },
  ok: { tone: 'neutral', sign: '✓' },
};

function readSeries({ legend, rows, plots, news }) {
  const record = (names, cells) => Object.fromEntries(names.map((name, i) => [name, cells[i]]));
  const word = (index) => (index === null ? null : legend.words[index]);
  return rows.map(([title, brief, verdict, reports, gate, [metric, seqLen, kind], broken], place) => ({
    title,
    brief: brief ?? title,
    place,
    verdict: word(verdict),
    broken: word(broken),
    metric: word(metric),
    isOfFirstMetric: metric === null || word(metric) === legend.first_metric,
    seqLen: word(seqLen),
    scale: scaleOf(word(kind)),
    sides: reports.map((cells) => cells && record(legend.report_columns, cells)),
    gate: gate.map((cells) => ({
      ...record(legend.gate_numbers, cells),
      ...record(legend.gate_words, cells.slice(legend.gate_numbers.length).map(word)),
      scale: scaleOf(word(cells.at(-1))),
    })),
    plots: plots[place],
    ...news[place],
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

function intervalText({ low_pct: low, high_pct: high, evidence }) {
  if (evidence === 'exact' && low === high) return 'exact';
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

// A change over budget stands out even where it is not proven.
function changeTone(row) {
  const { tone } = VERDICTS[row.verdict];
  if (tone === 'bad' || tone === 'good') return tone;
  return row.over_budget ? 'caution' : null;
}

function comparisonColumns(series) {
  const gauge = intervalGauges(series);
  const stats = columnStats(series);
  const ofStat = (stat) => {
    const judged = (one) => one.gate.find((row) => row.stat === stat);
    const time = (one, side) =>
      judged(one)?.[side === 0 ? 'base_us' : 'head_us'] ?? one.sides[side]?.[`${stat}_us`] ?? null;
    const delta = (one) => judged(one)?.delta_pct ?? null;
    return [{
      id: stat, title: stat, kind: 'wide', key: (one) => time(one, 1),
      cell: (one) => [fromTo(time(one, 0), time(one, 1), one.scale.text),
        hasExecutions(one) && time(one, 1) !== null && html('small', { class: 'below' }, 'typical execution')],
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
      key: (one) => Object.keys(VERDICTS).indexOf(one.verdict), cell: (one) => [verdictBadge(one.verdict), verdictRemarks(one, stats)],
    },
    ...stats.flatMap(ofStat),
    ...costColumns(series),
    {
      id: 'n', title: 'Samples', kind: costFigures(series).length > 1 ? 'ample' : 'spare', key: (one) => samples(one, 1),
      cell: (one) => fromTo(samples(one, 0), samples(one, 1), count),
    },
  ];
}

// The columns of a report, each with its `text(series, side)`.
function reportFigures(series) {
  const tally = (id, title) => ({ id, title, text: (one, side) => count(one.sides[side]?.[id] ?? null) });
  const value = (title, kind) =>
    ({ id: `${title}_us`, title, kind, text: (one, side) => one.scale.text(one.sides[side]?.[`${title}_us`] ?? null) });
  return [...costFigures(series), tally('n', 'Samples'), tally('n_failed', 'Failed'),
    value('min', 'spare'), value('p50'), value('p95', 'wide'), value('p99'), value('max', 'wide'), value('mean', 'spare'),
    ...objectiveFigures(series)];
}

function reportColumns(series) {
  const limits = limitColumns(series);
  const notOnPhones = limits.length > 0 ? ['n', 'n_failed', 'p50_us'] : ['n'];
  return [...limits, ...reportFigures(series).map(({ id, title, text, kind }) =>
    ({ id, title, kind: notOnPhones.includes(id) ? 'wide' : kind, key: (one) => one.sides[0][id] ?? null, cell: (one) => text(one, 0) }))];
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

function seriesSections(page) {
  const { series, totals } = page;
  const isCut = series.length < totals.series;
  const detail = html('section', { id: 'detail' });
  const { table, controls, reveal } = dataTable({
    label: 'series',
    columns: [
      { id: 'series', title: 'Series', kind: 'name', ascending: true, key: (one) => one.title,
        cell: (one) => [html('span', { title: one.brief === one.title ? null : one.title }, one.brief), historyMarks(page, one)] },
      ...(page.runs.length === 2 ? comparisonColumns(series) : reportColumns(series))],
    rows: series,
    searchText: (one) => [one.title, ...one.gate.flatMap(({ verdict }) => [verdict, verdict && verdictWords(verdict)]),
      one.broken && `breaks ${one.broken}`, one.step && 'stepped', one.alert && 'alert'].join(' '),
    choices: [{ label: 'metric', valueOf: (one) => one.metric }, { label: 'seq_len', valueOf: (one) => one.seqLen }],
    onSelect(one, isByPointer) {
      refill(detail, seriesDetail(page, one));
      linkTo(one, isByPointer);
      if (isByPointer) detail.querySelector('figure, .card').scrollIntoView({ block: 'nearest' });
    },
  });
  const notice = (title) => html('p', { class: 'card warning caution', role: 'alert' },
    `This page has no series “${title}”${isCut ? ' among those that it lists' : ''}. Select one above.`);
  // Scrolling needs the sections to be in the page.
  queueMicrotask(() => followLinks(series, openingSeries(series), (one, isLinked) => {
    const isKnown = typeof one !== 'string';
    refill(detail, isKnown ? seriesDetail(page, one) : notice(one));
    const line = reveal(isKnown ? one : null);
    if (isLinked) scrollBy(0, (line ?? detail).getBoundingClientRect().top - 48);
  }));
  const which = (isCut ? `The first ${count(series.length)} of ${count(totals.series)}. ` : '') + orderText(page);
  return [
    html('section', { id: 'series' }, sectionHead('Series', `${which}. Select one to plot it.`, controls), table,
      gateLegend(page)),
    detail,
  ];
}
