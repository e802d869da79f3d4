import type { EntitySchema } from 'typeorm';

export interface Migration {
  /** A database remembers by this name that it has run the migration, so the name never changes. */
  readonly name: string;
  readonly sql: string;
  /** Migrations of other features whose tables it needs. */
  readonly after: readonly Migration[];
}

/** The tables of one library. Migrations run in the order listed, schema after schema. */
export interface Schema {
  readonly entities: readonly (EntitySchema | (new () => object))[];
  readonly migrations: readonly Migration[];
}

export function sqlMigration(
  name: string,
  sql: string,
  { after = [] }: Partial<Pick<Migration, 'after'>> = {},
): Migration {
  return { name, sql, after };
}

/** List after list, except that one named in `after` is brought forward, with those listed before it. */
export function inRunningOrder(lists: readonly (readonly Migration[])[]): Migration[] {
  const ordered = new Set<Migration>();
  const place = (migration: Migration): void => {
    if (ordered.has(migration)) return;
    const list = lists.find((each) => each.includes(migration));
    if (list === undefined) throw new Error(`The migration ${migration.name} is in no list`);
    [...list.slice(0, list.indexOf(migration)), ...migration.after].forEach(place);
    if ([...ordered].some(({ name }) => name === migration.name))
      throw new Error(`Two migrations are named ${migration.name}`);
    ordered.add(migration);
  };
  lists.flat().forEach(place);
  return [...ordered];
}
