'use strict';
// The address names the selected series, so that a link can point at it and Back returns to it.

/** The titles that the address may mean. A link that was typed may hold a plain + or &. */
function linkedTitles() {
  const typed = location.hash.match(/^#series=(.*)/s)?.[1];
  if (typed === undefined) return [];
  return [typed, typed.replaceAll('+', '%2B')]
    .map((text) => new URLSearchParams(`series=${text.replaceAll('&', '%26')}`).get('series') ?? '');
}

/**
 * @param {Series} one
 * @param {boolean} isStep Whether Back should undo it. Keys pass through too many series for that.
 */
function linkTo(one, isStep) {
  const hash = `#${new URLSearchParams({ series: one.title })}`;
  if (isStep && hash !== location.hash) history.pushState(null, '', hash);
  else history.replaceState(null, '', hash);
}

/**
 * Calls `show` now and whenever the address changes, with the series that it names or else the title.
 * @param {Series[]} series
 * @param {(one: Series | string, isLinked: boolean) => void} show
 */
function followLinks(series, show) {
  function follow() {
    const titles = linkedTitles();
    const [found] = [...titles.flatMap((title) => series.filter((one) => one.title === title)),
      ...titles.flatMap((title) => series.filter((one) => one.title.normalize() === title.normalize()))];
    show(found ?? titles[0] ?? series[0], titles.length > 0);
  }
  const section = () => document.getElementById(location.hash.slice(1) || 'no section');
  history.scrollRestoration = 'manual';
  addEventListener('hashchange', () => {
    if (section()) return;
    scrollTo(0, 0);
    follow();
  });
  follow();
  section()?.scrollIntoView();
}
