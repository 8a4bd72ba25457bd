// @ts-nocheck
'use strict';
// The flame graph, with callers above callees. src/page/page_profile.hpp describes its data.

const FRAME_HEIGHT = 20;

// Frames in depth-first order, the root first, each {name, depth, weights, parent, children}.
function flameFrames({ names, frames }) {
  const path = [];
  return frames.map(([depth, name, ...weights]) => {
    const frame = { name: names[name], depth, weights, parent: path[depth - 1] ?? null, children: [] };
    frame.parent?.children.push(frame);
    path[depth] = frame;
    return frame;
  });
}

// A steady hue for each name, so that a method is easy to follow.
function nameTint(name) {
  let hash = 0;
  for (const letter of name) hash = (hash * 31 + letter.codePointAt(0)) % 9973;
  return `tint-${hash % 4}`;
}

function flameGraph(page, flame) {
  const frames = flameFrames(flame);
  const root = frames[0];
  const isDiff = root.weights.length === 2 && root.weights.every((weight) => weight > 0);
  const percent = (frame, side) => 100 * frame.weights[side] / root.weights[side];
  const moved = (frame) => percent(frame, 1) - percent(frame, 0);
  const weights = profileWeights(page.profile);
  const size = (frame) => Math.abs(moved(frame) * weights.growth(moved(frame), frame.weights));
  const mostMoved = isDiff ? Math.max(1, extent(frames.map(size))[1]) : 0;

  const layer = html('div', { class: 'frames', 'aria-hidden': 'true' });
  const area = html('div', {
    class: 'flame', tabindex: 0, role: 'application',
    'aria-label': 'Flame graph. The arrow keys move, Enter zooms in and Escape zooms out.',
  }, layer);
  const tip = tooltip(area);
  const found = html('span', { class: 'muted', role: 'status', id: 'flame-found' });
  const reset = html('button', { id: 'flame-reset', click: () => zoom(root) }, 'Reset zoom');
  let side = root.weights.findLastIndex((weight) => weight > 0);
  let zoomed = root;
  let current = root;
  let query = '';
  let boxes = new Map();

  const matches = (frame) => query !== '' && frame !== root && folded(frame.name).includes(query);

  function colour(frame) {
    if (!isDiff) return frame === root ? 'same' : nameTint(frame.name);
    const level = Math.min(4, Math.floor(5 * Math.sqrt(size(frame) / mostMoved)));
    return level === 0 ? 'same' : `${moved(frame) > 0 ? 'more' : 'less'}-${level}`;
  }

  function addBox(frame, left, width) {
    const search = query === '' ? '' : matches(frame) ? ' match' : ' dim';
    const describeAt = (event) => describe(frame, event.clientX - area.getBoundingClientRect().left);
    const box = html('div', {
      class: `frame ${colour(frame)}${frame.depth < zoomed.depth ? ' caller' : ''}${search}`,
      click(event) {
        zoom(frame);
        describeAt(event);
      },
      pointermove: describeAt,
    }, width > 28 && frame.name);
    Object.assign(box.style,
      { left: `${left}px`, width: `${width}px`, top: `${frame.depth * FRAME_HEIGHT}px` });
    boxes.set(frame, box);
  }

  function draw() {
    const full = area.clientWidth;
    boxes = new Map();
    for (let frame = zoomed.parent; frame; frame = frame.parent) addBox(frame, 0, full);
    const widthOf = (frame) => full * frame.weights[side] / zoomed.weights[side];
    let deepest = 0;
    for (const pending = [[zoomed, 0]]; pending.length > 0;) {
      const [frame, left] = pending.pop();
      addBox(frame, left, widthOf(frame));
      deepest = Math.max(deepest, frame.depth);
      let next = left;
      for (const child of frame.children) {
        if (widthOf(child) >= 1.5) pending.push([child, next]);
        next += widthOf(child);
      }
    }
    refill(layer, [...boxes.values()]);
    layer.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
    if (!boxes.has(current)) current = zoomed;
    boxes.get(current).classList.add('current');
    reset.disabled = zoomed === root;
    found.textContent = query === '' ? '' : `${flame.is_pruned ? 'At least ' : ''}${share(matchedShare())} of the profile`;
  }

  // A match below another match is already counted.
  function matchedShare() {
    let total = 0;
    let within = Infinity;
    for (const frame of frames) {
      if (frame.depth > within) continue;
      within = matches(frame) ? frame.depth : Infinity;
      if (matches(frame)) total += percent(frame, side);
    }
    return total;
  }

  function describe(frame, x) {
    const rows = page.runs.map((run, i) => root.weights[i] > 0 && html('div', {},
      html('span', {}, run.label), html('b', {}, `${weights.text(frame.weights[i], i)}, ${share(percent(frame, i))}`)));
    tip.show(x, (frame.depth + 1) * FRAME_HEIGHT + 6, html('b', {}, frame.name), rows,
      isDiff && html('div', {}, html('span', {}, 'change in share'), html('b', {}, `${signed(moved(frame), 2)} pt`)));
  }

  function zoom(frame) {
    zoomed = current = frame;
    tip.hide();
    draw();
  }

  area.addEventListener('pointerleave', (event) => event.pointerType === 'mouse' && tip.hide());
  area.addEventListener('blur', tip.hide);
  area.addEventListener('keydown', (event) => {
    const drawn = (list) => list.filter((frame) => boxes.has(frame));
    const level = drawn(frames.filter((frame) => frame.depth === current.depth));
    const moves = {
      ArrowUp: current.parent,
      ArrowDown: drawn(current.children).sort((a, b) => b.weights[side] - a.weights[side])[0],
      ArrowLeft: level[level.indexOf(current) - 1],
      ArrowRight: level[level.indexOf(current) + 1],
      Enter: current,
      Escape: root,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    current = moves[event.key] ?? current;
    if (event.key.startsWith('Arrow')) draw();
    else zoom(current);
    const box = boxes.get(current);
    box.scrollIntoView({ block: 'nearest' });
    describe(current, box.offsetLeft);
  });
  onWidth(area, draw);

  const widths = isDiff && html('select', {
    'aria-label': 'The run that gives the widths',
    change: (event) => {
      side = event.target.selectedIndex;
      zoom(zoomed.weights[side] > 0 ? zoomed : root);
    },
  }, page.runs.map((run, i) =>
    html('option', { selected: i === side ? '' : null }, `Widths of ${run.label}`)));
  const search = searchBox('Search frames', (text) => {
    query = text;
    draw();
  });
  const swatches = ['less-4', 'less-3', 'less-2', 'less-1', 'same', 'more-1', 'more-2', 'more-3', 'more-4'];
  return html('section', { id: 'flame' },
    sectionHead('Flame graph', 'Callers above callees. Click a frame to zoom in.',
      html('div', { class: 'controls' }, found, search, widths, reset)),
    html('div', { class: 'card' }, area,
      isDiff && html('p', { class: 'scale muted' }, `Change in share: ${signed(-mostMoved, 1)} pt`,
        html('span', {}, swatches.map((name) => html('i', { class: name }))), `${signed(mostMoved, 1)} pt`,
        weights.areComparable && `, where the ${weights.noun(1)} went the same way`),
      flame.is_pruned && html('p', { class: 'muted' }, 'The narrowest frames are left out.')));
}
