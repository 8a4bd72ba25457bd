'use strict';
// How the values of a metric read, and how places in time do.

const ROUNDED_NUMBER = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
/** @type {Record<string, number>} */
const SIZE_UNITS = { B: 1, kB: 1e3, MB: 1e6, GB: 1e9, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };
const DAY_MS = 86_400_000;
/** @type {[string, number][]} */
const SPAN_UNITS = [['d', DAY_MS], ['h', 3_600_000], ['min', 60_000], ['s', 1000], ['ms', 1]];
const CLOCK_STEPS_MS = [1, 2, 5, 10, 20, 50, 100, 200, 500,
  ...[1000, 60_000].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((times) => times * unit)),
  ...[1, 2, 3, 6, 12].map((hours) => hours * 3_600_000)];

/** @param {Figure} value */
function numberText(value) {
  if (value === null) return DASH;
  return Math.abs(value) < 100 ? ROUNDED_NUMBER.format(value) : count(Math.round(value));
}

/**
 * As in the terminal, a field in kB or MB keeps to powers of ten.
 * @param {number} bytes
 * @param {string} ownUnit
 */
function sizeText(bytes, ownUnit) {
  const isDecimal = (/** @type {string} */ unit) => SIZE_UNITS[unit] % 1000 === 0;
  const unit = Object.keys(SIZE_UNITS).findLast((name) =>
    isDecimal(name) === isDecimal(ownUnit) && SIZE_UNITS[name] <= Math.abs(bytes)) ?? 'B';
  return `${numberText(bytes / SIZE_UNITS[unit])} ${unit}`;
}

/**
 * @param {string} kind Such as "time", "count" or "KiB", and then perhaps ":higher" or ":lower".
 * @returns {Scale}
 */
function scaleOf(kind) {
  const [unit] = kind.split(':');
  if (unit === 'time') return { text: duration, exact: exactDuration, ticks: durationTicks };
  if (!(unit in SIZE_UNITS)) return { text: numberText, exact: shortNumber, ticks: labelledTicks(shortNumber) };
  const exact = (/** @type {number} */ value) => `${shortNumber(value)} ${unit}`;
  return {
    text: (value) => (value === null ? DASH : sizeText(value * SIZE_UNITS[unit], unit)),
    exact,
    ticks: labelledTicks(exact),
  };
}

/**
 * "1 h 30 s".
 * @param {number} ms
 */
function spanText(ms) {
  const parts = SPAN_UNITS.flatMap(([name, size], i) => {
    const amount = Math.floor(ms % (SPAN_UNITS[i - 1]?.[1] ?? Infinity) / size);
    return amount > 0 ? [`${amount} ${name}`] : [];
  });
  return parts.join(' ') || '0';
}

/**
 * @param {number} ms Since 1970.
 * @param {Zone} zone
 */
function eraAt(ms, { eras }) {
  return eras.findLast(([from]) => from <= ms) ?? eras[0];
}

/**
 * "2026-03-01 09:30", with seconds and their thousandths if steps of `stepMs` have any.
 * @param {number} ms Since 1970.
 * @param {number} stepMs
 * @param {Zone} zone
 */
function clockText(ms, stepMs, zone) {
  const length = stepMs % 1000 ? 23 : stepMs % 60_000 ? 19 : 16;
  return new Date(ms + eraAt(ms, zone)[1]).toISOString().slice(0, length).replace('T', ' ');
}

/**
 * An axis of milliseconds, with ticks at round times.
 * @param {number} from
 * @param {number} to
 * @param {Zone | null} zone Only if they count from 1970, and not from some start.
 * @returns {Axis}
 */
function timeAxis(from, to, zone) {
  /** @param {number} ms */
  const offsetAt = (ms) => (zone ? eraAt(ms, zone)[1] : 0);
  const offsets = new Set([from, ...(zone?.eras.map(([ms]) => ms).filter((ms) => from < ms && ms < to) ?? [])].map(offsetAt));
  /** @param {number} most */
  const ticks = (most) => {
    const least = (to - from) / Math.max(2, most - 1);
    const step = CLOCK_STEPS_MS.find((ms) => ms >= least) ?? DAY_MS * Math.ceil(least / DAY_MS);
    const values = [...offsets].flatMap((offset) => {
      const first = Math.ceil((from + offset) / step);
      return Array.from({ length: Math.floor((to + offset) / step) - first + 1 }, (_, i) => (first + i) * step - offset)
        .filter((value) => offsetAt(value) === offset);
    }).sort((a, b) => a - b);
    // A change of the clocks may bring two close together.
    return values.filter((value, i) => i === 0 || value - values[i - 1] > step / 2).map((value) => {
      if (!zone) return { value, label: spanText(value) };
      const [date, time] = clockText(value, step, zone).split(' ');
      return { value, label: (value + offsetAt(value)) % DAY_MS === 0 ? date : time };
    });
  };
  return { place: (ms) => (ms - from) / (to - from), ticks };
}
