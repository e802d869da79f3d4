import type { PageLink } from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import { z } from 'zod';
import { anyCase, queryInteger } from './schemas.js';

const INT_MAX = 2 ** 31 - 1;
/** The database folds the case of a search anew for each row. */
export const MAX_SEARCH_LENGTH = 1000;

export const pageQuery = z.object({
  pageSize: queryInteger(1, INT_MAX),
  page: queryInteger(0, INT_MAX),
  textSearch: z.string().max(MAX_SEARCH_LENGTH).optional(),
  sortProperty: z.string().optional(),
  sortOrder: anyCase(z.enum(['ASC', 'DESC'])).optional(),
});

export type PageQuery = z.output<typeof pageQuery>;

/** The bounds apply to `createdTime`, and are inclusive. */
export const timePageQuery = pageQuery.extend({
  startTime: queryInteger(Number.MIN_SAFE_INTEGER).optional(),
  endTime: queryInteger(Number.MIN_SAFE_INTEGER).optional(),
});

/** For a path that pages only when no other parameter picks its result. */
export const optionalPageQuery = pageQuery.partial();

export function requirePage(query: z.output<typeof optionalPageQuery>): PageLink {
  const { page, pageSize } = query;
  if (page === undefined || pageSize === undefined) {
    throw new BadInputError('The parameters page and pageSize are required');
  }
  return { ...query, page, pageSize };
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{
  data: z.ZodArray<Item>;
  totalPages: z.ZodNumber;
  totalElements: z.ZodNumber;
  hasNext: z.ZodBoolean;
}> {
  return z.object({
    data: z.array(item),
    totalPages: z.number(),
    totalElements: z.number(),
    hasNext: z.boolean(),
  });
}
