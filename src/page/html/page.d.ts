// The data that src/page/page_data.cpp writes into a page, and what the scripts make of it.
// Times are microseconds unless their name says otherwise.

/** An entry for each run of the page, base first. It is null where that run has nothing. */
type ByRun<T> = (T | null)[];
type Figure = number | null;
type Verdict = keyof typeof VERDICTS;
type Tone = 'bad' | 'good' | 'caution' | 'neutral';

interface Page {
  version: string;
  runs: Run[];
  zone: Zone;
  totals: RunTotals & GateTotals;
  warnings: string[];
  /** The percentiles that a spectrum has, up to the first that is its maximum. */
  fractions: number[];
  trend_runs: TrendRun[];
  trend_warnings: string[];
  loads?: Loads;
  findings?: Findings;
  profile?: Profile;
  /** In the order of the table. readSeries() makes them of the `legend`, `rows`, `plots` and `news`. */
  series: Series[];
}

/** That of --tz. An era lasts until the next, and `label` is its offset, or "UTC". */
interface Zone {
  name: string;
  eras: [fromMs: number, offsetMs: number, label: string][];
}

interface Run {
  name: string;
  /** These two are from labelRuns(). */
  style: string;
  label: string;
}

/** Of all series, also those that the page has no room for. */
interface RunTotals {
  series: number;
  n: number;
  n_failed: number;
  /** Of the first metric. */
  total_us: number;
  /** The series that break a limit. */
  broken: number;
  /** The one with the most failures, if any has some. */
  failing_most?: { title: string; n_failed: number; n_samples: number };
}

/** The same for two runs. The texts are those of `latdb diff`, and may be empty. */
interface GateTotals {
  series: number;
  failing: number;
  conclusion: string;
  tone: Tone;
  outcome: string;
  has_failed: number;
  remarks: string;
  legend: string;
  /** Where the change comes from: for each commit or list of functions, a title and then its details. */
  causes: string[][];
}

interface Series {
  title: string;
  /** The title, shortened for tables and sentences. */
  brief: string;
  place: number;
  verdict: Verdict | null;
  /** Null unless the selection has it. */
  metric: string | null;
  seqLen: string | null;
  isOfFirstMetric: boolean;
  scale: Scale;
  sides: ByRun<SeriesReport>;
  gate: GateRow[];
  /** In a page of one run: the limits that it breaks, between spaces. Null if it has none to keep. */
  broken: string | null;
  /** Null if it has no values, and missing if the page has no room. */
  plots?: Plots | null;
  /** Its latest step among the `trend_runs`, and its alert in the page's last run. */
  step?: TrendStep;
  alert?: TrendAlert;
}

/** From latency_report, with `met_pct` and `goodput_per_s` under --slo. `n_samples` also counts those without a value. */
interface SeriesReport {
  [figure: string]: Figure;
  n: number;
  n_failed: number;
  n_samples: number;
  sources: number;
}

/** From latency_gate, or for a resource, whose `stat` is such as cpu_time:p50. That may have no verdict. */
interface GateRow {
  stat: string;
  scale: Scale;
  verdict: Verdict;
  note: string | null;
  budget: string;
  evidence: string | null;
  base_us: Figure;
  head_us: Figure;
  base_slow: Figure;
  head_slow: Figure;
  base_failed_pct: Figure;
  head_failed_pct: Figure;
  delta_pct: Figure;
  low_pct: Figure;
  high_pct: Figure;
  over_budget: Figure;
  rounds: Figure;
}

interface Plots {
  spectrum: ByRun<number[]>;
  /** A bucket lies between each two edges. If the first is 0, zeros and then a gap come first. */
  histogram: { edges: number[]; counts: ByRun<number[]> };
  clock?: Clock;
  order: ByRun<SampleOrder>;
  rounds?: Rounds;
  trend?: Trend;
  /** Places among the page's `sweeps`, which page_sweeps.hpp describes. */
  sweeps: number[];
}

/** Row 0 of a heat map is for zeros, and row i lies between edges i - 1 and i. */
interface Clock {
  edges: number[];
  sides: ByRun<Course>;
}

interface Course {
  /** The start of the first window: since 1970, and since the window in which the run starts. */
  start_ms: number;
  after_ms: number;
  width_ms: number;
  undated: number;
  /**
   * Those that have samples. `counts` are of the rows from `firstRow` on. A `place` counts widths
   * from the start, and may have a fraction once the clocks have changed.
   */
  windows: [place: number, p50: number, p99: number, max: number, firstRow: number, ...counts: number[]][];
}

/** Of equally long stretches of samples. Without `max`, each is one sample. */
interface SampleOrder {
  median: number[];
  max?: number[];
}

/** The first of `total` rounds. */
interface Rounds {
  numbers: number[];
  total: number;
  stats: { stat: string; sides: Figure[][] }[];
}

interface TrendRun {
  name: string;
  /** It also counts the runs that are left out. */
  number: number;
  /** As it is shown, with its zone. */
  created: string;
  tags: string;
}

/** From latency_trend. A run is a place among the page's `trend_runs`. */
interface Trend {
  p50: Figure[];
  p99: Figure[];
  steps: TrendStep[];
  alerts: TrendAlert[];
}

interface TrendStep {
  run: number;
  stat: string;
  percent?: number;
  is_relative: number;
}

interface TrendAlert {
  run: number;
  since?: number;
  level?: number;
  limit?: number;
  with_suite?: number;
}

/** Of runs that tried several values of the field `axis`. The largest `sweeps` of a `total` are here. */
interface Loads {
  axis: string;
  /** In words, if the loads were judged. */
  objective?: string;
  metrics: LoadMetric[];
  sweeps: LoadSweep[];
  total: number;
}

interface LoadMetric {
  name: string;
  kind: string;
  /** What the objective allows. */
  bound?: number;
}

interface LoadSweep {
  title: string;
  /** For each run, in no order. */
  sides: LoadPoint[][];
}

/** What `latdb report` says of the samples at one load, whatever their seq_len. */
interface LoadPoint {
  /** Missing where there was no limit. */
  load?: number;
  /** Its other measures of load, as "max_concurrency=1". */
  others: string;
  n: number;
  failed_pct: number;
  per_s?: number;
  tokens_per_s?: number;
  goodput_per_s?: number;
  met_pct?: number;
  /** 1 or 0, if it was judged. `broken` lists the limits, between spaces. */
  meets?: number;
  broken: string;
  /** For each of the `metrics`. */
  p50: Figure[];
  p99: Figure[];
}

interface Findings {
  metrics: Explanation[];
  warnings: string[];
}

/** What `latdb explain` says of one metric. Rows have its columns, less those that are NULL. */
interface Explanation {
  metric: string;
  kind: string;
  opening: string[];
  /** A sentence on the child span that accounts for the extra time. It may be empty. */
  child_span: string;
  notes: string[];
  findings: Finding[];
  times: ExtraTime[];
}

/** Of a field that is a time, or of a `span` below the selected ones, whose path is then the `field`. */
interface ExtraTime extends Partial<Record<`${'usual' | 'slow'}_${'us' | 'count'}` | 'extra_us' | 'extra_pct' | 'depth', number>> {
  field: string;
  span?: string;
  grew?: string;
}

interface Finding {
  row: { kind: string; condition: string; stat: string } & Partial<Record<FindingFigure, number>>;
  /** Spectra for each run, or for the last alone. */
  curves: { with: number[]; without: number[] }[];
}

type FindingFigure = `${'slow' | 'all'}${'' | '_base'}_pct` | `${'with' | 'without'}${'' | '_base'}_us`;

/** page_profile.hpp describes it. */
interface Profile {
  summaries: ByRun<{ event: string; unit: string; weight: number; profiles: number }>;
  methods: [string, ...number[]][];
}

/** How values read: as times, or as plain numbers. */
interface Scale {
  text(value: Figure): string;
  exact(value: number): string;
  ticks(from: number, to: number, most: number): Tick[];
}

interface Tick {
  value: number;
  label: string;
}

interface Axis {
  /** From 0 to 1. */
  place(value: number): number;
  ticks(most: number): Tick[];
  note?: string;
}

interface Legend {
  style: string;
  label: string;
}

/** What chart() draws. Styles are CSS classes. */
interface Plot {
  kind: string;
  title: string;
  note: string;
  legend: Legend[];
  x: Axis;
  y: Axis;
  /** SVG elements, in arrays of any depth. */
  marks(pen: Pen): unknown;
  stops: Stop[];
}

/** What the pointer or the keys read at one place. A row with a `y` is also marked there. */
interface Stop {
  x: number;
  heading: string;
  rows: StopRow[];
}

interface StopRow {
  style?: string;
  label: string;
  text: string;
  y?: Figure;
}

/** In the axes' own units. */
type Point = [x: number, y: Figure];
type Box = [left: number, right: number, bottom: number, top: number];

interface Pen {
  dots(style: string, points: Point[], radius?: number): unknown;
  /** A point without a y leaves a gap. */
  line(style: string, points: Point[]): unknown;
  boxes(style: string, boxes: Box[]): unknown;
  /** Beside points, on an axis that starts at 0. One that would cover an earlier one is left out. */
  labels(items: [...Point, text: string][]): unknown;
  /** From top to bottom. */
  rule(style: string, x: number): unknown;
}
