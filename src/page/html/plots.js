'use strict';
// The plots of one series, for chart(). src/page/page_plots.hpp describes their data.

// The runs that have data in `bySide`, each as {style, label, data}.
function drawnSides(page, bySide) {
  return page.runs.map((run, i) => ({ style: run.style, label: run.label, data: bySide[i] }))
    .filter((side) => side.data);
}

function timeRow(side, us, label = side.label) {
  return { style: side.style, label, text: duration(us), y: us };
}

// Each further nine takes the same width, as HdrHistogram plots percentiles.
function spectrumPlot(page, series) {
  const sides = drawnSides(page, series.plots.spectrum);
  const fractions = page.fractions.slice(0, Math.max(...sides.map((side) => side.data.length)));
  const nines = (fraction) => -Math.log10(1 - fraction);
  const end = Math.max(1, nines(fractions.at(-1)));
  const ticks = page.fractions
    .filter((p) => nines(p) <= end + 1e-6 && (p === fractions.at(-1) || /^0(\.5|\.9+)?$/.test(String(p))))
    .map((p) => ({ value: p, label: percentileName(p) }));
  return {
    kind: 'spectrum',
    title: 'Percentiles',
    note: 'Each line ends at the slowest sample',
    legend: sides,
    x: fixedAxis((fraction) => nines(fraction) / end, ticks),
    y: durationAxis(sides.flatMap((side) => side.data)),
    marks: (pen) => sides.map(({ style, data }) => {
      const points = data.map((us, i) => [fractions[i], us]);
      return [pen.line(style, points), pen.dots(style, points.slice(-1))];
    }),
    stops: fractions.map((fraction, i) => ({
      x: fraction,
      heading: percentileName(fraction),
      rows: sides.filter((side) => i < side.data.length).map((side) => timeRow(side, side.data[i])),
    })),
  };
}

// The axis of a histogram, and each bucket's place on it. Zeros get a bar of their own on the left.
function histogramLayout(edges) {
  const zeros = edges[0] === 0 ? 1 : 0;
  const buckets = edges.slice(1).map((upper, i) => ({ lower: edges[i], upper, index: i }));
  const positive = buckets.slice(2 * zeros); // The gap after the zeros has no place on the axis.
  const zeroTick = zeros ? [{ value: 0.04, label: '0' }] : [];
  const placed = zeros ? [{ ...buckets[0], from: 0.02, to: 0.06 }] : [];
  if (positive.length === 0) return { buckets: placed, x: fixedAxis((at) => at, zeroTick) };

  const [least, greatest] = [positive[0].lower, positive.at(-1).upper];
  const margin = (greatest / least) ** (positive.length < 4 ? 4 / positive.length : 0.04);
  const axis = logDurationAxis(least / margin, greatest * margin);
  const place = (us) => 0.1 * zeros + (1 - 0.1 * zeros) * axis.place(us);
  return {
    buckets: [...placed, ...positive.map((b) => ({ ...b, from: place(b.lower), to: place(b.upper) }))],
    x: {
      place: (at) => at,
      ticks: (most) =>
        [...zeroTick, ...axis.ticks(most).map(({ value, label }) => ({ value: place(value), label }))],
    },
  };
}

function histogramPlot(page, series) {
  const { edges, counts } = series.plots.histogram;
  const { buckets, x } = histogramLayout(edges);
  const sides = drawnSides(page, counts).map((side) => {
    const total = side.data.reduce((sum, n) => sum + n);
    return { ...side, shares: side.data.map((n) => 100 * n / total) };
  });
  const occupied = buckets.filter((b) => sides.some((side) => side.data[b.index] > 0));
  // Round bounds make buckets a little unequal, which would put teeth on a smooth distribution.
  const widths = occupied.filter((b) => b.lower > 0).map((b) => b.to - b.from);
  const meanWidth = widths.reduce((sum, width) => sum + width, 0) / widths.length;
  const evened = (side, b) => side.shares[b.index] * (b.lower > 0 ? meanWidth / (b.to - b.from) : 1);
  const tallest = Math.max(...sides.flatMap((side) => occupied.map((b) => evened(side, b))));
  // A lone stall among a million samples still shows.
  const height = (percent) => (percent > 0 ? Math.max(percent, tallest / 80) : 0);
  const outline = (side, run) => [[run[0].from, 0],
    ...run.flatMap((b) => [b.from, b.to].map((at) => [at, height(evened(side, b))])),
    [run.at(-1).to, 0]];
  // Stretches of neighbouring buckets that the side occupies.
  const stretches = (side) => buckets.filter((b) => side.data[b.index] > 0).reduce((runs, b) => {
    if (runs.at(-1)?.at(-1).to === b.from) runs.at(-1).push(b);
    else runs.push([b]);
    return runs;
  }, []);
  return {
    kind: 'histogram',
    title: 'Histogram',
    note: 'Share of samples in a logarithmic bucket of average width',
    legend: sides,
    x,
    y: linearAxis(0, tallest * 1.08, labelledTicks((percent) => `${plain(percent)}%`)),
    marks: (pen) => sides.map((side) => stretches(side).map((run) =>
      [pen.area(side.style, outline(side, run)), pen.line(`thin ${side.style}`, outline(side, run))])),
    stops: occupied.map((b) => ({
      x: (b.from + b.to) / 2,
      heading: b.lower === 0 ? '0' : `${exactDuration(b.lower)} to ${exactDuration(b.upper)}`,
      rows: sides.map(({ style, label, data, shares }) =>
        ({ style, label, text: `${count(data[b.index])} (${share(shares[b.index])})` })),
    })),
  };
}

function timelinePlot(page, series) {
  const timelines = series.plots.timeline;
  const byTime = timelines.every((timeline) => !timeline || timeline.at_ms);
  const sides = drawnSides(page, timelines.map((timeline, side) => timeline && timeline.median.map(
    (median, i, { length }) => {
      const [before, last] = [i, i + 1].map((slot) => Math.floor(slot * series.sides[side].n / length));
      return {
        x: byTime ? timeline.at_ms[i] * 1000 : before + 1,
        first: before + 1, last, median, max: timeline.max?.[i] ?? median,
      };
    })));
  const slots = sides.flatMap((side) => side.data);
  const isGrouped = slots.some((slot) => slot.last > slot.first);
  const [start, end] = extent(slots.map((slot) => slot.x));
  const margin = end > start ? (end - start) / 100 : 1;
  const nearest = (side, x) => side.data.reduce((a, b) => (Math.abs(b.x - x) < Math.abs(a.x - x) ? b : a));
  const covers = (side, x) => x <= side.data.at(-1).x + margin;
  return {
    kind: 'timeline',
    title: byTime ? 'Over time' : 'In sample order',
    note: isGrouped ? 'Median (line) and slowest (dots) of each stretch of samples' : 'Every sample',
    legend: sides,
    x: linearAxis(start - margin, end + margin, byTime ? durationTicks : labelledTicks(shortNumber, 1)),
    y: durationAxis(slots.flatMap((slot) => [slot.median, slot.max])),
    marks: (pen) => [
      sides.map(({ style, data }) => pen.dots(isGrouped ? `faint ${style}` : style,
        data.map((slot) => [slot.x, slot.max]), data.length > 40 ? 1.8 : 3)),
      sides.map(({ style, data }) => pen.line(`thin ${style}`, data.map((slot) => [slot.x, slot.median]))),
    ],
    stops: [...new Set(slots.map((slot) => slot.x))].map((x) => ({
      x,
      heading: byTime ? `${duration(x)} after the first sample` : `${isGrouped ? 'From sample' : 'Sample'} ${count(x)}`,
      rows: sides.filter((side) => covers(side, x)).flatMap((side) => {
        const slot = nearest(side, x);
        return slot.last === slot.first ? [timeRow(side, slot.median)] : [
          timeRow(side, slot.max, `${side.label}, slowest of ${count(slot.last - slot.first + 1)}`),
          timeRow(side, slot.median, `${side.label}, median`)];
      }),
    })),
  };
}

// Lines of {style, label, data} through shared positions `xs`.
function linesPlot(plot, xs, lines, heading) {
  return {
    legend: lines,
    y: durationAxis(lines.flatMap((line) => line.data), plot.logFromRatio),
    ...plot,
    marks: (pen) => lines.map(({ style, data }) => {
      const points = data.map((us, i) => [xs[i], us]);
      return [pen.line(style, points), xs.length <= 40 && pen.dots(style, points)];
    }),
    stops: xs.map((x, i) =>
      ({ x, heading: heading(x), rows: lines.map((line) => timeRow(line, line.data[i])) })),
  };
}

function trendPlot(page, series) {
  const runs = page.trend_runs;
  const { p50, p99 } = series.plots.trend;
  const ticks = runs.map((run, i) => ({ value: i, label: shortened(run.name, 14) }));
  return linesPlot({
    kind: 'trend',
    title: 'Across runs',
    note: `${counted(runs.length, 'run')}, oldest first`,
    x: fixedAxis((i) => (i + 0.5) / runs.length, ticks),
  }, runs.map((_, i) => i),
  [{ style: 'trend', label: 'p50', data: p50 }, { style: 'trend tail', label: 'p99', data: p99 }],
  (i) => `${runs[i].name}, ${moment(runs[i].created_at)}`);
}

function sweepPlot(page, sweep) {
  const [least, greatest] = extent(sweep.x);
  const isLog = least > 0 && greatest / least >= 8;
  const scaled = isLog ? Math.log : (value) => value;
  const place = (value) =>
    0.03 + 0.94 * (scaled(value) - scaled(least)) / (scaled(greatest) - scaled(least));
  const lines = drawnSides(page, sweep.sides).flatMap(({ style, label, data }) => [
    { style, label: `${label} p50`, data: data.p50 },
    { style: `${style} tail`, label: `${label} p99`, data: data.p99 }]);
  const thinned = sweep.x.length < sweep.total ? `, ${sweep.x.length} of ${count(sweep.total)} values` : '';
  return linesPlot({
    kind: 'sweep',
    title: `Against ${sweep.axis}`,
    note: sweep.title + thinned,
    logFromRatio: isLog ? 4 : undefined, // So that linear growth is a straight line.
    x: fixedAxis(place, sweep.x.map((value) => ({ value, label: shortNumber(value) }))),
  }, sweep.x, lines, (value) => `${sweep.axis}=${value}`);
}

function seriesPlots(page, series) {
  return [
    spectrumPlot(page, series),
    histogramPlot(page, series),
    series.plots.timeline.some(Boolean) && timelinePlot(page, series),
    series.plots.sweeps.map((index) => sweepPlot(page, page.sweeps[index])),
    series.plots.trend && trendPlot(page, series),
  ].flat().filter(Boolean);
}
