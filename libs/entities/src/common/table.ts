import type { Uuid } from '@thornbill/model';
import {
  type ColumnType,
  EntitySchema,
  type EntitySchemaColumnOptions,
  type EntitySchemaOptions,
} from 'typeorm';

export interface Entity {
  readonly id: Uuid;
  readonly createdTime: number;
  /** 1 at creation, and one more with each save. */
  readonly version: number;
}

export interface TenantEntity extends Entity {
  readonly tenantId: Uuid;
}

/** Free-form JSON that is kept and handed back. */
export type Document = Readonly<Record<string, unknown>>;

/** What a save sets. */
export type Fields<Row> = Omit<Row, keyof Entity>;

/** Without an `id` a save creates. Without a `version` it overwrites whatever is stored. */
export interface Target {
  readonly id?: Uuid | null | undefined;
  readonly version?: number | null | undefined;
}

export function columnNameOf(property: string): string {
  return property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** Maps each property to the column of the same name in snake case. Constraints are the migration's. */
export function table<Row>(
  name: string,
  types: Record<keyof Row, ColumnType>,
  primaryKey: readonly string[],
): EntitySchema<Row> {
  const columns = Object.entries<ColumnType>(types).map(
    ([property, type]): [string, EntitySchemaColumnOptions] => [
      property,
      {
        type,
        name: columnNameOf(property),
        primary: primaryKey.includes(property),
      },
    ],
  );
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- TypeORM's options are a class in name only.
  return new EntitySchema<Row>({
    name,
    tableName: name,
    columns: Object.fromEntries(columns) as EntitySchemaOptions<Row>['columns'],
  });
}

export function entityTable<Row extends Entity>(
  name: string,
  types: Record<keyof Fields<Row>, ColumnType>,
): EntitySchema<Row> {
  const all = { id: 'uuid', createdTime: 'bigint', version: 'bigint', ...types };
  return table(name, all as Record<keyof Row, ColumnType>, ['id']);
}

export function isDocument(value: unknown): value is Document {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
