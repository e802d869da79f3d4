import type { Sql } from '@thornbill/database';
import { BadInputError } from '@thornbill/model';
import {
  And,
  type FindOptionsOrder,
  type FindOptionsWhere,
  ILike,
  Equal,
  FindOperator,
} from 'typeorm';
import type { EntityKind } from './entity-kind.js';
import type { Entity } from './table.js';

export interface PageLink {
  readonly pageSize: number;
  readonly page: number;
  readonly textSearch?: string | undefined;
  /** Properties to search besides those of the entity type. */
  readonly alsoSearched?: readonly string[];
  readonly sortProperty?: string | undefined;
  readonly sortOrder?: 'ASC' | 'DESC' | undefined;
}

export interface Page<Item> {
  readonly data: Item[];
  readonly totalPages: number;
  readonly totalElements: number;
  readonly hasNext: boolean;
}

export function mapPage<From, To>(page: Page<From>, map: (item: From) => To): Page<To> {
  return { ...page, data: page.data.map(map) };
}

/** Rows that meet one of `left` and one of `right`. An undefined condition is no condition. */
export function both<Row>(
  left: readonly FindOptionsWhere<Row>[],
  right: readonly FindOptionsWhere<Row>[],
): FindOptionsWhere<Row>[] {
  return left.flatMap((first) =>
    right.map((second) => {
      const merged: Record<string, unknown> = { ...first };
      for (const [property, condition] of Object.entries(second)) {
        if (condition === undefined) continue;
        merged[property] =
          property in merged ? And(toOperator(merged[property]), toOperator(condition)) : condition;
      }
      return merged as FindOptionsWhere<Row>;
    }),
  );
}

function toOperator(condition: unknown): FindOperator<unknown> {
  return condition instanceof FindOperator ? condition : Equal(condition);
}

export async function readPage<Row extends Entity>(
  sql: Sql,
  kind: EntityKind<Row>,
  where: FindOptionsWhere<Row>[],
  link: PageLink,
): Promise<Page<Row>> {
  const { page, pageSize, textSearch, alsoSearched = [] } = link;
  const [data, totalElements] = await sql.manager.findAndCount(kind.table, {
    where: textSearch
      ? both(where, matching<Row>([...kind.searched, ...alsoSearched], textSearch))
      : where,
    order: orderOf(kind, link),
    skip: page * pageSize,
    take: pageSize,
  });
  return pageOf(data, totalElements, link);
}

export function pageOf<Item>(
  data: Item[],
  totalElements: number,
  { page, pageSize }: Pick<PageLink, 'page' | 'pageSize'>,
): Page<Item> {
  const totalPages = Math.ceil(totalElements / pageSize);
  return { data, totalPages, totalElements, hasNext: page + 1 < totalPages };
}

function matching<Row>(properties: readonly string[], text: string): FindOptionsWhere<Row>[] {
  const pattern = `%${text.replace(/[\\%_]/g, '\\$&')}%`;
  return properties.map((property) => ({ [property]: ILike(pattern) }) as FindOptionsWhere<Row>);
}

function orderOf<Row extends Entity>(
  { table, sortAliases = {} }: EntityKind<Row>,
  { sortProperty, sortOrder = 'ASC' }: PageLink,
): FindOptionsOrder<Row> {
  const order: Record<string, string | undefined> = {};
  if (sortProperty) {
    const property = new Map(Object.entries(sortAliases)).get(sortProperty) ?? sortProperty;
    const columns = table.options.columns as Record<string, { type: unknown }>;
    if (!Object.hasOwn(columns, property) || columns[property]?.type === 'json') {
      throw new BadInputError(`Cannot sort by '${sortProperty}'`);
    }
    order[property] = sortOrder;
  }
  order.id ??= 'ASC';
  return order as FindOptionsOrder<Row>;
}
