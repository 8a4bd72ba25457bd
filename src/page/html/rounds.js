'use strict';
// The rounds of a race. Base and head are joined in each, since the gate judges them as pairs.

/**
 * @param {Page} page
 * @param {Series} series
 * @param {Rounds} rounds
 * @returns {Plot[]}
 */
function roundPlots(page, series, { numbers, total, stats }) {
  const which = numbers.length < total ? `The first ${numbers.length} of ${count(total)} rounds` : counted(total, 'round');
  return stats.map(({ stat, sides }) => {
    const isCount = stat === 'slow';
    const scale = isCount ? scaleOf('count') : series.scale;
    const [base, head] = sides;
    const changes = base.map((value, i) => (value && head[i] !== null ? 100 * (head[i] / value - 1) : null));
    const above = base.filter((value, i) => value !== null && (head[i] ?? 0) > value).length;
    return {
      kind: 'rounds',
      title: `${isCount ? 'Slow samples' : stat} of each round`,
      note: `${which}; head was above base in ${count(above)}`,
      legend: page.runs,
      x: linearAxis(numbers[0] - 0.5, numbers[numbers.length - 1] + 0.5, labelledTicks(String, 1)),
      y: valueAxis(sides.flat(), scale),
      marks: (pen) => [
        numbers.map((round, i) => pen.line('thin neutral', [[round, base[i]], [round, head[i]]])),
        page.runs.map((run, side) => pen.dots(run.style, numbers.map((round, i) => [round, sides[side][i]]))),
      ],
      stops: numbers.map((round, i) => ({
        x: round,
        heading: `Round ${round}`,
        rows: [...page.runs.map((run, side) => valueRow(scale, run, sides[side][i])),
          { label: 'change', text: change(changes[i]) }],
      })),
    };
  });
}
