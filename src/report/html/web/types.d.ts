// The packs that the Rust side writes into the page.

type Status = "killed" | "timed_out" | "survived" | "no_coverage" | "equivalent" | "ignored" | "error";
/** A part and its whole. */
type Fraction = [number, number];
type Child = Node | string | number | false | null | undefined | Child[];

interface Place {
  path: string;
  module: string;
  package: string;
}

interface Figures {
  /** Counts, in the order of `STATUSES`. */
  tally: number[];
  lines: Fraction;
  branches: Fraction;
}

interface Overview {
  project: string | null;
  version: string;
  tests: number;
  seconds: number;
  warnings: string[];
  files: (Place & Figures)[];
  causes: [cause: string, title: string, count: number][];
  first_steps: { file: number; text: string | null; mutant: Mutant }[];
  findings: [title: string, count: number][];
}

interface Mutant {
  id: string;
  line: number;
  status: Status;
  operator: string;
  description: string;
  columns: [number, number] | null;
  replacement: string | null;
  cause: string | null;
  notes: string[];
  test: string | null;
  reason: string | null;
  by_accident: boolean;
  killers: string[];
  killer_count: number;
}

type IndexedMutant = [
  id: string,
  file: number,
  line: number,
  status: Status,
  operator: string,
  description: string,
  cause: string | null,
  edit: [string, string] | null,
];

interface Method {
  file: number;
  line: number;
  class: string;
  name: string;
  score: Fraction;
  strength: Fraction;
  lines: Fraction;
  branches: Fraction;
  complexity: number;
  tests: number;
  focal_count: number;
  focal_tests: string[];
}

interface Highlighted {
  lines: string[];
  /** For each line: start, end and colour, again and again. */
  colours: number[][];
}

interface FilePack {
  source: Highlighted | null;
  coverage: [line: number, isCovered: boolean, isFullyCovered: boolean, branches: Fraction][];
  mutants: Mutant[];
  methods: Method[];
}

interface Finding {
  label: string;
  detail: string;
  file: number | null;
  line: number;
  mutant: string | null;
}

interface FindingList {
  title: string;
  about: string;
  items: Finding[];
}

interface DenseFile extends Place {
  has_source: boolean;
  relevant_lines: number;
  /** For each series. */
  mutants: number[];
}

interface DensityOverview {
  project: string | null;
  series: string[];
  notes: string[];
  files: DenseFile[];
  densest_lines: { file: number; line: number; mutants: number[]; text: string | null }[];
}

interface DensityPack {
  source: Highlighted | null;
  lines: { line: number; is_relevant: boolean; mutants: number[] }[];
}

interface Column<Row> {
  title: string;
  /** What it sorts by. A row without a value comes last either way. */
  key: (row: Row) => number | string | null;
  cell: (row: Row) => Child;
  style?: "number" | "wide";
  hint?: string;
}
