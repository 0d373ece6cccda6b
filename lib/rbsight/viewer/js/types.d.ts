// What report/html/payload.rb writes, and what the views have in common.

export type Origin = "app" | "gem" | "core" | "native" | "gc" | "vm";
export type Child = Node | string | false | null | undefined | Child[];
/** The page's fragment. An absent key has its default. */
export type State = Record<string, string | undefined>;
/** null removes a key. */
export type Changes = Record<string, string | number | null | undefined>;

export interface Process {
  pid: number;
  main: boolean;
  command: string;
  ruby: string;
  jit: string | null;
  startNs: number;
}
export interface Thread {
  pid: number;
  number: number;
  name: string;
  count: number;
}
export interface Context {
  process: number;
  thread: number;
  idle: boolean;
  labels: [string, string][];
  state: string | null;
  tier: string | null;
  className: string | null;
}
export interface SourceFile {
  path: string;
  short: string;
  runs: [firstLine: number, text: string][];
}
export interface EventRow {
  context: number;
  kind: string;
  name: string;
  file: number;
  line: number;
  times: number;
  durationNs: number;
  spans: number[];
  /** Whether it is a query that only reads. */
  read: boolean;
}
export interface WaitRow {
  kind: string;
  doing: string;
  /** Of the method that waits; null for a wait that may happen anywhere. */
  name: string | null;
  file: number;
  line: number;
  holders: { text: string; totalNs: number; file: number; line: number }[];
}
export interface Requires {
  total: number;
  count: number;
  tree: { file: number; depth: number; self: number; total: number }[];
  gems: [name: string, self: number][];
}
/** The thresholds of report/findings.rb and analysis/events.rb, and the labels of whole pieces of work. */
export interface Rules {
  oneIn: Record<string, number>;
  noticeableNs: number;
  nPlusOne: number;
  units: string[];
}

export type Receiver = [className: string, singleton: boolean, target: string, calls: number];
export interface SitePart {
  context: number;
  calls: number;
  /** For each of the causes. */
  misses: number[];
  classes: number;
  receivers: Receiver[];
}
export interface SiteRow {
  fn: number;
  line: number;
  name: string;
  kind: string;
  via: string;
  state: string;
  parts: SitePart[];
}
export interface InvalidationRow {
  file: number;
  line: number;
  cause: string;
  names: [name: string, times: number][];
  nameCount: number;
  byContext: [context: number, times: number][];
  stack: [fn: number, line: number][];
}
export interface Dispatch {
  ways: number;
  mostPolymorphic: number;
  causes: string[];
  texts: Record<string, string[]>;
  all: Estimate;
  withoutGems: Estimate;
}
export interface Estimate {
  lostNs: number;
  runNs: number;
  worthChanging: boolean;
  atBoot: number;
  invalidations: InvalidationRow[];
  findingCount: number;
  findings: { file: number; line: number; lostNs: number; cause: string; remedy: string }[];
}

export type Instruction = [address: string, text: string, amount: number, line: number | null, mark: string | null];
export interface CodeListing {
  fn: number;
  amount: number;
  stretches: Instruction[][];
}

export interface HolderBranch {
  label: string;
  /** The bytes that have their shortest path through it, and those that it alone keeps alive. */
  reached: number;
  retained: number;
  grown: number;
  children: HolderBranch[];
}
export interface Holders {
  listed: { path: string; retained: number; grown: number; details: string[] }[];
  tree: HolderBranch;
}

export interface Rows {
  mode: string;
  measure: string;
  amount: string;
  amounts: string[];
  units: Record<string, string>;
  sampled: boolean;
  command: string;
  durationNs: number;
  grainNs: number;
  notes: string[];
  warnings: string[];
  sort: string;
  limit: number | null;
  minPercent: number;
  sourcesCut: boolean;
  processes: Process[];
  threads: Thread[];
  contexts: Context[];
  files: SourceFile[];
  events: EventRow[];
  functions: {
    name: string[];
    origin: Origin[];
    file: number[];
    line: number[];
    library: string[];
    /** Those that need their file to be told apart, the application's own, and the wrappers of `require`. */
    unnamed: number[];
    own: number[];
    wrappers: number[];
  };
  waits: WaitRow[];
  requires: Record<string, Requires | undefined>;
  rules: Rules;
  entries: { context: number; key: string; times: number; noun: string }[];
  series: { key: string; value: string; noun: string; listed: boolean; whole: boolean }[];
  findings: { kind: string; figure: string; text: string }[];
  dispatch: Dispatch | null;
  holders: Holders | null;
  code: { listings: CodeListing[]; fault: string | null };
  /** The size of each packed column, in their order. */
  columns: Record<string, number>;
}

export interface View {
  element: HTMLElement;
  update(): void;
  /** Whether the search is of its own rows, so that the share of the methods that match says nothing. */
  searchesRows?: boolean;
  /** Whether the key meant something here. */
  press?(key: string): boolean;
}
