import { Injectable } from '@nestjs/common';
import { BadInputError, type Uuid } from '@thornbill/model';
import { Fifo, Settings } from '@thornbill/runtime';
import { type Page, type PageLink, pageOf } from '../common/paging.js';
import type { Scope } from '../common/scope.js';
import type { Statement } from './statement.js';
import { isTooSlow } from './time-limit.js';

/** The parts of a `SELECT` whose cost a tenant chooses. */
export interface Search {
  readonly statement: Statement;
  /** `FROM … WHERE …`, with the conditions that are always cheap. */
  readonly from: string;
  readonly id: string;
  /** Each has passed through `Statement.timed`. */
  readonly conditions: readonly string[];
}

export interface Listing {
  readonly columns: string;
  /** Ends in the id. */
  readonly order: string;
}

/** `statementMs` is how long one statement may hold a connection. */
const EMBEDDED = { statementMs: 300, statementsPerTenant: 1 };
const SERVER = { statementMs: 3000, statementsPerTenant: 3 };
/** A statement that is not worth splitting gets this many times as long. */
const UNSPLIT_FACTOR = 4;
const MAX_SEARCH_MS = 120_000;
const IDS_PER_READ = 20_000;
const FIRST_SLICE_ROWS = 500;
const FEW_ROWS = 4;

class TooCostlyError extends BadInputError {
  constructor() {
    super('The query is too costly. Narrow it, or use fewer filters and searched columns');
  }
}

/**
 * Runs a search as one statement if that is quick, and otherwise over slices of its rows. Others get
 * the database between two slices, and a tenant's statements take turns.
 */
@Injectable()
export class SearchRunner {
  private readonly limits: typeof SERVER;
  private readonly lines = new Map<string, { running: number; waiting: Fifo<() => void> }>();

  constructor(settings: Settings) {
    this.limits = settings.DATABASE_URL === undefined ? EMBEDDED : SERVER;
  }

  async count(scope: Scope, search: Search): Promise<number> {
    const { statement, from, conditions } = search;
    const countOf = async (restriction: string, limitMs: number): Promise<number> => {
      const text = `SELECT count(*) ${[from, restriction, ...conditions].join(' AND ')}`;
      const [row] = await this.inTurn(scope, () => statement.run<{ count: number }>(text, limitMs));
      return row?.count ?? 0;
    };
    const whole = await unlessTooSlow(countOf('true', this.limits.statementMs));
    if (whole !== undefined) return whole;
    let count = 0;
    for await (const each of this.overSlices(scope, search, countOf)) count += each;
    return count;
  }

  async page<Row extends object>(
    scope: Scope,
    search: Search,
    { columns, order }: Listing,
    link: Pick<PageLink, 'page' | 'pageSize'>,
  ): Promise<Page<Row>> {
    const { statement, from, conditions } = search;
    const skipped = link.page * link.pageSize;
    const read = (
      total: string,
      where: readonly string[],
      limitMs: number,
    ): Promise<(Row & { total: number | null })[]> =>
      this.inTurn(scope, () =>
        statement.readPage(
          `SELECT ${columns}, ${total} AS total ${[from, statement.timed('true'), ...where].join(' AND ')}
           ORDER BY ${order} LIMIT ${statement.add(link.pageSize)} OFFSET ${statement.add(skipped)}`,
          limitMs,
        ),
      );
    // Counting on the way saves a second pass over the conditions. Without any, it would spoil an index scan.
    const total = conditions.length > 0 ? 'count(*) OVER ()' : 'NULL::bigint';
    const whole = await unlessTooSlow(read(total, conditions, this.limits.statementMs));
    if (whole !== undefined)
      return pageOf(whole, whole[0]?.total ?? (await this.count(scope, search)), link);

    const { ids, count } = await this.firstInOrder(scope, search, order, skipped + link.pageSize);
    const rows = await orRefuse(read('NULL::bigint', [among(search, ids)], this.unsplitMs));
    return pageOf(rows, count, link);
  }

  private get unsplitMs(): number {
    return this.limits.statementMs * UNSPLIT_FACTOR;
  }

  /** The number of matches, and ids among which are the first `wanted` of them. */
  private async firstInOrder(
    scope: Scope,
    search: Search,
    order: string,
    wanted: number,
  ): Promise<{ ids: Uuid[]; count: number }> {
    const { statement, from, id, conditions } = search;
    const first = (
      where: readonly string[],
      limitMs: number,
    ): Promise<{ id: Uuid; total: number }[]> =>
      this.inTurn(scope, () =>
        statement.run(
          `SELECT ${id} AS id, count(*) OVER () AS total ${[from, statement.timed('true'), ...where].join(' AND ')}
           ORDER BY ${order} LIMIT ${wanted}`,
          limitMs,
        ),
      );
    let ids: Uuid[] = [];
    let count = 0;
    const slices = this.overSlices(scope, search, (slice, ms) => first([slice, ...conditions], ms));
    for await (const rows of slices) {
      count += rows[0]?.total ?? 0;
      ids = ids.concat(rows.map((row) => row.id));
      if (ids.length < 2 * wanted) continue;
      ids = (await orRefuse(first([among(search, ids)], this.unsplitMs))).map((row) => row.id);
    }
    return { ids, count };
  }

  /** Each slice is sized by how long the one before took. */
  private async *overSlices<Result>(
    scope: Scope,
    search: Search,
    run: (restriction: string, limitMs: number) => Promise<Result>,
  ): AsyncGenerator<Result> {
    let limitMs = this.limits.statementMs;
    const deadline = performance.now() + MAX_SEARCH_MS;
    let size = FIRST_SLICE_ROWS;
    for await (const ids of this.candidates(scope, search)) {
      while (ids.length > 0) {
        if (performance.now() > deadline) throw new TooCostlyError();
        const slice = ids.slice(0, size);
        const result = await unlessTooSlow(run(among(search, slice), limitMs));
        if (result === undefined) {
          if (slice.length === 1 && limitMs === this.unsplitMs) throw new TooCostlyError();
          // Then the time goes into planning, or into single values.
          if (slice.length <= FEW_ROWS) limitMs = this.unsplitMs;
          size = Math.ceil(slice.length / 4);
          continue;
        }
        ids.splice(0, slice.length);
        if (search.statement.lastRunMs < limitMs * 0.6) size = Math.ceil(size * 1.4);
        yield result;
      }
    }
  }

  private async *candidates(scope: Scope, { statement, from, id }: Search): AsyncGenerator<Uuid[]> {
    for (let after = 'true'; ;) {
      const text = `SELECT ${id} AS id ${from} AND ${after} ORDER BY 1 LIMIT ${IDS_PER_READ}`;
      const rows = await this.inTurn(scope, () => statement.run<{ id: Uuid }>(text, 0));
      yield rows.map((row) => row.id);
      if (rows.length < IDS_PER_READ) return;
      after = `${id} > ${statement.add(rows.at(-1)?.id, 'uuid')}`;
    }
  }

  private async inTurn<Result>(scope: Scope, work: () => Promise<Result>): Promise<Result> {
    const tenantId = 'tenantId' in scope ? scope.tenantId : '';
    const line = this.lines.get(tenantId) ?? { running: 0, waiting: new Fifo<() => void>() };
    this.lines.set(tenantId, line);
    if (line.running < this.limits.statementsPerTenant) line.running++;
    else await new Promise<void>((resolve) => line.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = line.waiting.shift();
      if (next !== undefined) next();
      else if (--line.running === 0) this.lines.delete(tenantId);
    }
  }
}

function among({ statement, id }: Search, ids: readonly Uuid[]): string {
  return `${id} = ANY(${statement.setIds(ids)})`;
}

async function unlessTooSlow<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (isTooSlow(error)) return undefined;
    throw error;
  }
}

async function orRefuse<Result>(work: Promise<Result>): Promise<Result> {
  const result = await unlessTooSlow(work);
  if (result === undefined) throw new TooCostlyError();
  return result;
}
