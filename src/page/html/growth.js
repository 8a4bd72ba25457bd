'use strict';
// Which parts of a profile grew. A share also rises when something else shrinks, so the weight must too.

// No two profiles are exactly alike.
const LEAST_CHANGE_OF_WEIGHT = 0.05;

/**
 * How the weights of a page's profiles read and compare.
 * @param {Profile} profile
 */
function profileWeights({ summaries }) {
  const [base, head] = summaries;
  const isPerProfile = Boolean(base && head && base.profiles !== head.profiles);
  const areComparable = Boolean(base && head && base.unit === head.unit && base.event === head.event);
  /** @type {(weight: number, side: number) => number} */
  const evened = (weight, side) => weight / (isPerProfile ? summaries[side]?.profiles ?? 1 : 1);
  /** @type {(weights: number[]) => number} */
  const gain = ([before, after]) => evened(after, 1) - evened(before, 0);
  /** @type {(weights: number[]) => number} */
  const direction = (weights) =>
    (Math.abs(gain(weights)) > LEAST_CHANGE_OF_WEIGHT * evened(weights[0], 0) ? Math.sign(gain(weights)) : 0);
  /** @param {number} side */
  const noun = (side) => (summaries[side]?.unit === 'ns' ? 'time' : summaries[side]?.unit);
  return {
    isPerProfile,
    areComparable,
    gain,
    direction,
    noun,
    /** @type {(weight: number, side: number) => string} */
    amount: (weight, side) => weightText(evened(weight, side), summaries[side]?.unit),
    /** @type {(weight: number, side: number) => string} */
    text: (weight, side) => weightText(evened(weight, side), summaries[side]?.unit) +
      (summaries[side]?.unit === 'ns' ? '' : ` ${noun(side)}`),
    /**
     * 1 if the share and the weight both rose, -1 if both fell, and otherwise 0.
     * @type {(points: number, weights: number[]) => number}
     */
    growth: (points, weights) => (!areComparable || direction(weights) === Math.sign(points) ? Math.sign(points) : 0),
  };
}

/**
 * For a page that has profiles only.
 * @param {Profile} profile
 * @returns {Conclusion}
 */
function profileConclusion(profile) {
  /** @type {(headline: string, ...leads: string[]) => Conclusion} */
  const saying = (headline, ...leads) => ({ tone: 'neutral', headline, leads });
  if (profile.methods.length === 0) return saying('The profile is empty');
  if (profile.summaries.filter(Boolean).length === 1) {
    const [method, percent] = profile.methods[0];
    return saying(`${method} is the largest, at ${share(percent)}`);
  }
  const { areComparable, gain, direction, growth, noun, text } = profileWeights(profile);
  const methods = profile.methods.map(([name, before, after, points, ...weights]) =>
    ({ name, before, after, weights, growth: growth(points, weights) }));
  if (areComparable) methods.sort((a, b) => Math.abs(gain(b.weights)) - Math.abs(gain(a.weights)));
  const gainer = methods.find((method) => direction(method.weights) > 0);
  /** @param {number[]} weights */
  const fromTo = (weights) => `from ${weights.map(text).join(' to ')}`;
  const grown = methods.find((method) => method.growth > 0);
  const gainWithoutShare = gainer && gainer !== grown
    ? `${gainer.name} gained the most ${noun(1)}, ${fromTo(gainer.weights)}, but no share.` : '';
  if (grown) {
    return saying(`${grown.name} grew most, from ${share(grown.before)} to ${share(grown.after)} of the profile`,
      `It went ${fromTo(grown.weights)}${areComparable ? '' : ', which do not compare'}.`, areComparable ? gainWithoutShare : '');
  }
  if (!areComparable) return saying('No method’s share grew');
  const shrunk = methods.find((method) => method.growth < 0);
  return saying(gainer ? `No method gained both ${noun(1)} and share` : `Nothing gained ${noun(1)}`,
    `The whole went ${fromTo(profile.summaries.map((summary) => summary?.weight ?? 0))}.` +
    (shrunk ? ` ${shrunk.name} shrank most, ${fromTo(shrunk.weights)}.` : ''), gainWithoutShare);
}
