import type { Sql } from '@thornbill/database';
import { BadInputError } from '@thornbill/model';
import {
  And,
  type EntitySchema,
  type FindOptionsSelect,
  type FindOptionsOrder,
  type FindOptionsWhere,
  ILike,
  Equal,
  FindOperator,
} from 'typeorm';
import type { EntityKind } from './entity-kind.js';
import type { Entity } from './table.js';

/** What it takes to page through a table. */
export type Listing<Row> = { readonly table: EntitySchema<Row> } & Pick<
  EntityKind<Entity>,
  'searched' | 'sortAliases' | 'unlisted'
>;

export interface PageLink {
  readonly pageSize: number;
  readonly page: number;
  readonly textSearch?: string | undefined;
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

export async function readPage<Row extends object>(
  sql: Sql,
  kind: Listing<Row>,
  where: FindOptionsWhere<Row>[],
  link: PageLink,
  alsoMatching: readonly FindOptionsWhere<Row>[] = [],
): Promise<Page<Row>> {
  const { page, pageSize, textSearch } = link;
  const [data, totalElements] = await sql.manager.findAndCount(kind.table, {
    select: listedColumns(kind),
    where: textSearch ? both(where, [...matching(kind, textSearch), ...alsoMatching]) : where,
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

export function listedColumns<Row>({ table, unlisted = [] }: Listing<Row>): FindOptionsSelect<Row> {
  const listed = Object.keys(table.options.columns).filter((each) => !unlisted.includes(each));
  return Object.fromEntries(listed.map((property) => [property, true])) as FindOptionsSelect<Row>;
}

/** For `LIKE`: anything that holds the text. */
export function containsPattern(text: string): string {
  return `%${text.replace(/[\\%_]/g, '\\$&')}%`;
}

export function textMatch(text: string): FindOperator<string> {
  return ILike(containsPattern(text));
}

function matching<Row>({ searched }: Listing<Row>, text: string): FindOptionsWhere<Row>[] {
  return searched.map((property) => ({ [property]: textMatch(text) }) as FindOptionsWhere<Row>);
}

function orderOf<Row>(
  { table, sortAliases = {} }: Listing<Row>,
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
