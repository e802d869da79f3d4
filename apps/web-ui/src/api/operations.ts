// The REST API as types, derived from the OpenAPI document.
import type { paths } from './generated/schema.js';

export type Method = 'get' | 'post' | 'put' | 'delete';

export type PathOf<M extends Method> = {
  [P in keyof paths]: paths[P][M] extends { responses: unknown } ? P : never;
}[keyof paths];

type Json<Holder> = Holder extends { content: { 'application/json': infer Content } }
  ? Content
  : never;
type OrEmpty<Part> = [NonNullable<Part>] extends [never] ? object : NonNullable<Part>;
type Optional<Part> = {
  [K in keyof Part]: object extends Pick<Part, K> ? Part[K] | null : Part[K];
};

/** An operation's path and query parameters, in one object. */
export type Params<M extends Method, P extends PathOf<M>> = paths[P][M] extends {
  parameters: { path?: infer Path; query?: infer Query };
}
  ? OrEmpty<Path> & Optional<OrEmpty<Query>>
  : never;

export type Body<M extends Method, P extends PathOf<M>> = paths[P][M] extends {
  requestBody: infer Request;
}
  ? Json<Request>
  : undefined;

/** One schema describes an entity in both directions, so what only a new one lacks is optional in it. */
type AlwaysStored = 'id' | 'createdTime' | 'name' | 'title';

type Stored<T> = T extends readonly (infer Item)[]
  ? Stored<Item>[]
  : T extends { data: (infer Item)[]; totalPages: number }
    ? Page<Stored<Item>>
    : T extends object
      ? string extends keyof T
        ? T
        : Omit<T, AlwaysStored> & { [K in keyof T & AlwaysStored]: NonNullable<T[K]> }
      : T;

export type Answer<M extends Method, P extends PathOf<M>> = paths[P][M] extends {
  responses: { 200: { content: { 'application/json': infer Content } } };
}
  ? Stored<Content>
  : unknown;

export interface Page<Item> {
  data: Item[];
  totalPages: number;
  totalElements: number;
  hasNext: boolean;
}

export type ItemOf<P extends PathOf<'get'>> =
  Extract<Answer<'get', P>, { totalPages: number }> extends Page<infer Item> ? Item : never;

/** The parameters may be left out where none is required. */
export type ParamsArgument<M extends Method, P extends PathOf<M>, Rest extends unknown[] = []> =
  object extends Params<M, P> ? [params?: Params<M, P>, ...Rest] : [params: Params<M, P>, ...Rest];
