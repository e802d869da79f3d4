import type { Sql } from '@thornbill/database';
import type { FindOptionsWhere } from 'typeorm';
import type { EntityKind } from '../common/entity-kind.js';
import { both } from '../common/paging.js';
import { readBounded } from '../common/read-bounded.js';
import type { Scope } from '../common/scope.js';
import type { Entity } from '../common/table.js';

/** Gathers the parameters of a statement. Users' text gets into SQL in no other way. */
export class Statement {
  lastRunMs = 0;
  /** The first two are set anew for each run: its time limit, and a slice of ids. */
  private readonly values: unknown[] = [null, null];

  constructor(private readonly sql: Sql) {}

  add(value: unknown, type?: string): string {
    return `$${this.values.push(value)}${type ? `::${type}` : ''}`;
  }

  setIds(ids: readonly string[]): string {
    this.values[1] = ids;
    return '$2::uuid[]';
  }

  /** The same condition, which ends the statement if it is tested after the time limit. */
  timed(condition: string): string {
    return `(CASE WHEN clock_timestamp() < statement_timestamp() + $1::interval THEN ${condition} ELSE end_slow_query() END)`;
  }

  /** A subquery of the rows that the scope may list, by the same rule as every other list. */
  visibleRows(
    scope: Scope,
    kind: EntityKind<Entity>,
    filter: FindOptionsWhere<Entity> = {},
  ): string {
    const where = both(scope.kind === 'system' ? [{}] : kind.access.listable(scope), [filter]);
    if (where.length === 0) return `(SELECT * FROM ${kind.table.options.name} WHERE false)`;
    const [text, values] = this.sql.manager
      .createQueryBuilder(kind.table, 'visible')
      .setFindOptions({ where })
      .select('visible.*')
      .getQueryAndParameters();
    return `(${text.replace(/\$(\d+)/g, (_, position: string) => this.add(values[Number(position) - 1]))})`;
  }

  run<Row>(text: string, limitMs: number): Promise<Row[]> {
    return this.send(text, limitMs, (used, values) => this.sql.query<Row>(used, values));
  }

  /** For rows that hold more than ids. */
  readPage<Row extends object>(text: string, limitMs: number): Promise<Row[]> {
    return this.send(text, limitMs, (used, values) => readBounded<Row>(this.sql, used, values));
  }

  /** Sends only the parameters that the text uses, as PostgreSQL cannot type the others. */
  private async send<Row>(
    text: string,
    limitMs: number,
    query: (text: string, values: unknown[]) => Promise<Row[]>,
  ): Promise<Row[]> {
    this.values[0] = `${limitMs} ms`;
    const used = new Map<number, number>();
    const renumbered = text.replace(/\$(\d+)/g, (_, position: string) => {
      const index = Number(position) - 1;
      if (!used.has(index)) used.set(index, used.size + 1);
      return `$${String(used.get(index))}`;
    });
    const startedAt = performance.now();
    const rows = await query(
      renumbered,
      Array.from(used.keys(), (index) => this.values[index]),
    );
    this.lastRunMs = performance.now() - startedAt;
    return rows;
  }
}
