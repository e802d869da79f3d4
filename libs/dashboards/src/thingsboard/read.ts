// Readers of JSON that may be anything. Each gives nothing for what is not of its type.
import { type Members, membersOf } from '../json.js';

const MAX_DEPTH = 32;

/** A blank text counts as none. */
export function text(json: unknown): string | undefined {
  return typeof json === 'string' && json.trim() ? json : undefined;
}

/** ThingsBoard's forms store some numbers as text. */
export function number(json: unknown): number | undefined {
  const value = text(json) ? Number(json) : json;
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

export function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}

export function integer(json: unknown, min: number, max: number): number | undefined {
  const value = number(json);
  return value === undefined ? undefined : clamp(Math.round(value), min, max);
}

export function list(json: unknown): unknown[] {
  return Array.isArray(json) ? json : [];
}

export function texts(json: unknown): string[] {
  return list(json).flatMap((each) => text(each) ?? []);
}

export function objects(json: unknown): Members[] {
  return list(json)
    .filter((each) => typeof each === 'object' && each !== null)
    .map(membersOf);
}

/** The members of an object whose values are objects. */
export function entries(json: unknown): [name: string, members: Members][] {
  return Object.entries(membersOf(json)).map(([name, value]) => [name, membersOf(value)]);
}

/** The object at the end of a path. */
export function at(json: unknown, ...path: string[]): Members {
  return path.reduce((members, name) => membersOf(members[name]), membersOf(json));
}

export function lookUp<Value>(table: Record<string, Value>, name: unknown): Value | undefined {
  return typeof name === 'string' && Object.hasOwn(table, name) ? table[name] : undefined;
}

/** A copy that is shallow enough for `JSON.stringify`, whose stack is finite. */
export function bounded(json: unknown, depth = MAX_DEPTH): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (depth === 0) return null;
  if (Array.isArray(json)) return json.map((each) => bounded(each, depth - 1));
  return Object.fromEntries(
    Object.entries(json).map(([name, value]) => [name, bounded(value, depth - 1)]),
  );
}

export function jsonText(json: unknown): string {
  return JSON.stringify(bounded(json) ?? null);
}

/** Our model leaves out what is off or empty. */
export function ifTrue(condition: unknown): true | undefined {
  return condition === true || undefined;
}

export function ifAny<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
