import { type Bytes, output, type Value, view } from "./bytes.ts";
import type { Uid } from "./check.ts";
import * as check from "./check.ts";
import type { Uids } from "./columns.ts";
import { core } from "./core.ts";
import type * as rows from "./rows.ts";
import { warn } from "./warn.ts";

type Cell = Uid | boolean | null;

/** Counts and rates are doubles, with NaN for no rate; flags are 0 or 1; dates are strings. */
export type Column<Row, Name extends keyof Row> = Name extends "uid"
  ? Uids
  : Name extends "current" | "longest"
    ? Uint16Array
    : NonNullable<Row[Name]> extends string
      ? string[]
      : NonNullable<Row[Name]> extends boolean
        ? Uint8Array
        : Float64Array;

export type AnyColumn = Uids | Uint16Array | Uint8Array;

export interface Shape {
  kind: string;
  title: string;
  columns: string[];
  length: number;
}

interface Source {
  saved(): Uint8Array;
  column(name: string): AnyColumn;
}

/** Makes a table whose columns `source` builds when they are first read. */
export let lazyTable: <Row>(shape: Shape, built: object, source: Source) => Table<Row>;

export function savedTable<Row>(saved: Uint8Array): Table<Row> {
  const column = (name: string) => core().table_column(saved, name);
  return lazyTable(core().table_shape(saved), {}, { saved: () => saved, column });
}

/**
 * The result of a query on an `Activity`: named columns of one length.
 *
 * Column names are in camel case. Counts are a `Float64Array`, streak lengths a `Uint16Array`, and
 * dates are strings. Integer ids come as a typed array, so spread it before you `map`. A missing
 * rate is NaN in a column, and null in a row.
 */
export class Table<Row = Record<string, Cell>> {
  /** The name of the call that made it, such as `retention`. */
  readonly kind: string;
  /** The question that it answers, in words. */
  readonly title: string;
  /** The columns' names, in order. */
  readonly columns: readonly (keyof Row & string)[];
  /** How many rows it has. */
  readonly length: number;
  readonly #built: Map<string, unknown>;
  readonly #source: Source;

  static {
    lazyTable = (shape, built, source) => new Table(shape, built, source);
  }

  private constructor(shape: Shape, built: object, source: Source) {
    this.#source = source ?? check.refuse("type", "a Table comes from an Activity, or Table.load");
    this.#built = new Map(Object.entries(built));
    this.kind = shape.kind;
    this.title = shape.title;
    this.columns = shape.columns as (keyof Row & string)[];
    this.length = shape.length;
  }

  /** Reads what `save` gave, in this release or an earlier one. */
  static load<Row = Record<string, Cell>>(saved: Value): Table<Row> {
    return savedTable(view(saved).slice());
  }

  /** A versioned, checksummed form. */
  save(): Bytes {
    return output(this.#source.saved().slice());
  }

  /** The values of one column. */
  column<Name extends keyof Row & string>(name: Name): Column<Row, Name> {
    if (!this.#built.has(name)) this.#built.set(name, this.#source.column(check.text(name)));
    return this.#built.get(name) as Column<Row, Name>;
  }

  /** An object for each row. A rate with nobody to divide by is `null`. */
  rows(): Row[] {
    // The caller may have sorted the columns that it was given.
    const columns = this.columns.map((name) => [name, this.#source.column(name)] as const);
    const row = (at: number) => columns.map(([name, column]) => [name, cell(column, at)]);
    return Array.from({ length: this.length }, (_, at) => Object.fromEntries(row(at)));
  }

  /** The answer for the users of both tables, who must be different people. */
  merge(other: Table<Row>): Table<Row> {
    if (!(other instanceof Table)) check.wrongType(other, "a Table");
    return savedTable(core().table_merge(this.#source.saved(), other.#source.saved()));
  }

  /** Each age's or bracket's rate over all cohorts, weighted by their sizes. */
  average(this: Table<rows.BracketRow>): Table<rows.BracketAverageRow>;
  average(this: Table<rows.RetentionRow>): Table<rows.AverageRow>;
  average(): unknown {
    return savedTable(core().table_average(this.#source.saved()));
  }

  /**
   * For a funnel or an average with groups: each other group's difference in rate from the group
   * named `control`, with its 95% Newcombe interval. That holds for groups that share no user.
   */
  compare(control: string): Table<rows.ComparisonRow<Row>> {
    const [table, warnings] = core().table_compare(this.#source.saved(), check.text(control));
    for (const warning of warnings) warn(warning);
    return savedTable(table);
  }

  /** The rows, with any BigInt id as a string. */
  toJSON(): object[] {
    const rows = this.rows() as { uid?: Uid }[];
    return rows.map((row) => (typeof row.uid === "bigint" ? { ...row, uid: `${row.uid}` } : row));
  }
}

function cell(column: ArrayLike<Uid>, at: number): Cell {
  const value = column[at] ?? null;
  if (column instanceof Uint8Array) return value === 1;
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  return Number.isNaN(value) ? null : value;
}

check.nameClass(Table, "Table");
