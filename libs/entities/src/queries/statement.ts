import type { Sql } from '@thornbill/database';
import type { EntityKind } from '../common/entity-kind.js';
import type { Scope } from '../common/scope.js';
import type { Entity } from '../common/table.js';

/** Gathers the parameters of a statement. Users' text gets into SQL in no other way. */
export class Statement {
  private readonly values: unknown[] = [];

  constructor(private readonly sql: Sql) {}

  add(value: unknown, type?: string): string {
    return `$${this.values.push(value)}${type ? `::${type}` : ''}`;
  }

  /** A subquery of the rows that the scope may list, by the same rule as every other list. */
  visibleRows(scope: Scope, kind: EntityKind<Entity>): string {
    const where = scope.kind === 'system' ? [{}] : kind.access.listable(scope);
    if (where.length === 0) return `(SELECT * FROM ${kind.table.options.name} WHERE false)`;
    const [text, values] = this.sql.manager
      .createQueryBuilder(kind.table, 'visible')
      .setFindOptions({ where })
      .select('visible.*')
      .getQueryAndParameters();
    return `(${text.replace(/\$(\d+)/g, (_, position: string) => this.add(values[Number(position) - 1]))})`;
  }

  /** Sends only the parameters that the text uses, as PostgreSQL cannot type the others. */
  run<Row>(text: string): Promise<Row[]> {
    const used = new Map<number, number>();
    const renumbered = text.replace(/\$(\d+)/g, (_, position: string) => {
      const index = Number(position) - 1;
      if (!used.has(index)) used.set(index, used.size + 1);
      return `$${String(used.get(index))}`;
    });
    return this.sql.query<Row>(
      renumbered,
      Array.from(used.keys(), (index) => this.values[index]),
    );
  }

  async count(from: string): Promise<number> {
    const [row] = await this.run<{ count: number }>(`SELECT count(*) ${from}`);
    return row?.count ?? 0;
  }
}
