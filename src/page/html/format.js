// @ts-nocheck
'use strict';
// Numbers as people read them. Times are microseconds, and null is a dash.

const DASH = '–';
const TIME_UNITS = [
  { name: 'ns', size: 1e-3, below: 999.5 },
  { name: 'µs', size: 1, below: 999.5 },
  { name: 'ms', size: 1e3, below: 999.5 },
  { name: 's', size: 1e6, below: 119.5 },
  { name: 'min', size: 6e7, below: 119.5 },
  { name: 'h', size: 3.6e9, below: Infinity },
];

function timeUnit(us) {
  return TIME_UNITS.find((unit) => Math.abs(us) / unit.size < unit.below) ?? TIME_UNITS.at(-1);
}

// Without the noise of binary fractions.
function plain(value, digits = 12) {
  return String(Number(value.toPrecision(digits)));
}

// Like toFixed(), but an exact half goes to the even digit, as it does in the terminal.
function fixed(value, places) {
  const half = value.toFixed(places + 40).match(/^(.*[02468])\.?50{39}$/);
  return half ? half[1] : value.toFixed(places);
}

function duration(us) {
  if (us === null) return DASH;
  if (us === 0) return '0';
  const unit = timeUnit(us);
  const amount = us / unit.size;
  const places = amount < 9.995 ? 2 : amount < 99.95 ? 1 : 0;
  return `${amount < 0.9995 ? plain(amount, 3) : fixed(amount, places)} ${unit.name}`;
}

// For bounds and ticks, which are round in seconds and below.
function exactDuration(us) {
  if (us === 0) return '0';
  const unit = TIME_UNITS.slice(0, 4).findLast((each) => us >= each.size) ?? TIME_UNITS[0];
  return `${plain(us / unit.size)} ${unit.name}`;
}

const COUNT_FORMAT = new Intl.NumberFormat('en-US');

function count(value) {
  return value === null ? DASH : COUNT_FORMAT.format(value);
}

function counted(value, singular, plural = `${singular}s`) {
  return `${count(value)} ${value === 1 ? singular : plural}`;
}

// "1.5k" for 1500, where that loses nothing.
function shortNumber(value) {
  for (const [size, suffix] of [[1e9, 'G'], [1e6, 'M'], [1e3, 'k']]) {
    if (Math.abs(value) >= size && value % (size / 10) === 0) return plain(value / size) + suffix;
  }
  return plain(value);
}

function signed(value, places) {
  const text = fixed(Math.abs(value), places);
  return Number(text) === 0 ? text : (value > 0 ? '+' : '−') + text;
}

function change(percent) {
  return percent === null ? DASH : `${signed(percent, Math.abs(percent) < 999.95 ? 1 : 0)}%`;
}

function share(percent) {
  if (percent === null) return DASH;
  return percent > 0 && percent < 0.005 ? '<0.01%' : `${percent.toFixed(2)}%`;
}

function percentileName(fraction) {
  return fraction === 0 ? 'min' : `p${plain(fraction * 100)}`;
}
