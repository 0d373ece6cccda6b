// What viewer/payload.rb writes, and what the views have in common.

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
  /** How often it runs in one request, if it looks like an N+1 query; else 0. */
  repeats: number;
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
  names: string[];
  byContext: [context: number, times: number][];
  stack: [fn: number, line: number][];
}
export interface Dispatch {
  lostNs: number;
  runNs: number;
  worthChanging: boolean;
  atBoot: number;
  ways: number;
  mostPolymorphic: number;
  causes: string[];
  texts: Record<string, string[]>;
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
  functions: { name: string[]; origin: Origin[]; file: number[]; line: number[]; library: string[]; unnamed: number[] };
  entries: { context: number; key: string; times: number; noun: string }[];
  series: { key: string; value: string; noun: string }[];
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
  /** Whether the key meant something here. */
  press?(key: string): boolean;
}
