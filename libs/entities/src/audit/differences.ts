import { isDeepStrictEqual } from 'node:util';
import { apiJson, entityJson } from '../common/entity-json.js';
import type { EntityKind } from '../common/entity-kind.js';
import type { Document, Entity } from '../common/table.js';

/** What the audit log may not hold has no `from` and `to`, and only says that it changed. */
export interface Difference {
  readonly path: readonly string[];
  readonly from?: unknown;
  readonly to?: unknown;
}

/** A value, and the same as the audit log may hold it. */
export interface Side {
  readonly whole: unknown;
  readonly shown: unknown;
}

export function differencesOf<Row extends Entity>(
  kind: EntityKind<Row>,
  before: Row,
  after: Row,
): Difference[] {
  const sideOf = (row: Row): Side => ({
    whole: { ...apiJson(kind, row), version: null },
    shown: entityJson(kind, row),
  });
  return differencesAt([], sideOf(before), sideOf(after));
}

export function differencesAt(path: readonly string[], before: Side, after: Side): Difference[] {
  if (isDeepStrictEqual(before.whole ?? null, after.whole ?? null)) return [];
  const [from, to] = [before.shown ?? null, after.shown ?? null];
  if (!isComparedByMember(from, to))
    return [isDeepStrictEqual(from, to) ? { path } : { path, from, to }];
  const keys = new Set([before, after].flatMap(({ whole }) => Object.keys(whole ?? {})));
  return [...keys].flatMap((key) =>
    differencesAt([...path, key], memberOf(before, key), memberOf(after, key)),
  );
}

/** Not a reference, which reads better whole, nor a list whose items may have moved. */
function isComparedByMember(from: unknown, to: unknown): boolean {
  if (Array.isArray(from) || Array.isArray(to))
    return Array.isArray(from) && Array.isArray(to) && from.length === to.length;
  const present = [from, to].filter((each) => each !== null);
  return (
    present.length > 0 &&
    present.every((each) => typeof each === 'object' && !('entityType' in each))
  );
}

function memberOf({ whole, shown }: Side, key: string): Side {
  const at = (value: unknown): unknown =>
    value && Object.hasOwn(value, key) ? (value as Document)[key] : null;
  return { whole: at(whole), shown: at(shown) };
}
