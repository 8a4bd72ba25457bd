// @ts-nocheck
'use strict';
// The axes of plots.

function extent(values) {
  let least = Infinity;
  let greatest = -Infinity;
  for (const value of values) {
    if (value === null) continue;
    least = Math.min(least, value);
    greatest = Math.max(greatest, value);
  }
  return least > greatest ? [0, 0] : [least, greatest];
}

// Multiples of 1, 2 or 5 times a power of ten.
function roundValues(from, to, most, finest = 0) {
  const rough = Math.max((to - from) / most, finest, Math.abs(to) * 1e-11);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(from / step - 1e-9);
  const length = Math.floor(to / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => (first + i) * step);
}

function durationTicks(from, to, most) {
  const unit = timeUnit(to);
  return roundValues(from / unit.size, to / unit.size, most).map((amount) => ({
    value: amount * unit.size,
    label: amount === 0 ? '0' : `${plain(amount)} ${unit.name}`,
  }));
}

function linearAxis(from, to, ticks) {
  return { place: (value) => (value - from) / (to - from), ticks: (most) => ticks(from, to, most) };
}

function labelledTicks(label, finest = 0) {
  return (from, to, most) =>
    roundValues(from, to, most, finest).map((value) => ({ value, label: label(value) }));
}

// Over a narrow range the ticks are evenly spaced numbers.
function logAxis(from, to, scale) {
  const decades = Math.log10(to) - Math.log10(from);
  const ticks = (most) => {
    if (decades < 0.8) return scale.ticks(from, to, most);
    const factors = [[1, 2, 5], [1, 3], [1]].find((each) => each.length * decades <= most + 1) ?? [1];
    const stride = Math.ceil(decades / (most + 1));
    const values = [];
    for (let power = Math.floor(Math.log10(from)); power <= Math.log10(to); power += stride) {
      values.push(...factors.map((factor) => Number(`${factor}e${power}`)));
    }
    return values.filter((value) => value >= from && value <= to)
      .map((value) => ({ value, label: scale.exact(value) }));
  };
  return { place: (value) => (Math.log10(value) - Math.log10(from)) / decades, ticks };
}

// Fits any values: logarithmic if they span much, and from zero unless they lie close together.
function valueAxis(values, scale, logFromRatio = 20) {
  const [least, greatest] = extent(values);
  if (greatest === 0) {
    return { place: () => 0, ticks: () => [{ value: 0, label: '0' }] };
  }
  if (least > 0 && greatest / least > logFromRatio) {
    const margin = (greatest / least) ** 0.06;
    return { ...logAxis(least / margin, greatest * margin, scale), note: 'log scale' };
  }
  const margin = least === greatest ? greatest * 0.1 : (greatest - least) * 0.1;
  return linearAxis(least < greatest / 2 ? 0 : least - margin, greatest + margin, scale.ticks);
}

// Ticks at given values, in order. The chart drops labels that would collide.
function fixedAxis(place, ticks) {
  return { place, ticks: () => ticks };
}
