import { type EntityRef, pathOf } from '../api/entities.js';
import type { Body } from '../api/operations.js';
import type { Command } from './socket.js';
import { type Live, useLive } from './use-live.js';

export type AttributeScope = 'CLIENT_SCOPE' | 'SHARED_SCOPE' | 'SERVER_SCOPE';

/** A value as text, which keeps a 64-bit integer exact. */
export interface Reading {
  readonly ts: number;
  readonly text: string;
}

export type Readings = ReadonlyMap<string, Reading>;

export interface ValuesFrame {
  data: Record<string, [ts: number, text: string | null][]>;
}

/** Without `keys`, of every key. */
export function valuesCommand(
  entity: EntityRef,
  keys: readonly string[] = [],
  scope?: AttributeScope | 'ANY',
): Command {
  // The command has no way to name a key that holds a comma.
  const named = keys.some((key) => key.includes(',')) ? '' : keys.join();
  const target = { ...pathOf(entity), keys: named };
  if (scope === undefined) return { type: 'TIMESERIES', ...target };
  return { type: 'ATTRIBUTES', ...target, scope: scope === 'ANY' ? null : scope };
}

/** The server pushes only what has become the latest. Of one key in several scopes, the newest counts. */
function foldReadings(before: Readings | undefined, { data }: ValuesFrame): Readings {
  const readings = new Map(before);
  for (const [key, pairs] of Object.entries(data)) {
    for (const [ts, text] of [...pairs].sort(([a], [b]) => a - b)) {
      const isDeletion = ts === 0 && text === '';
      if (text === null || isDeletion) readings.delete(key);
      else readings.set(key, { ts, text });
    }
  }
  return readings;
}

/** The latest values of an entity's time series or, given a scope, its attributes. */
export function useReadings(
  entity: EntityRef,
  keys?: readonly string[],
  scope?: AttributeScope | 'ANY',
): Live<Readings> {
  const command = valuesCommand(entity, keys, scope);
  return useLive(scope ? command : { ...command, scope: 'LATEST_TELEMETRY' }, foldReadings);
}

export function useAlarmCount(
  query: Body<'post', '/api/alarmsQuery/count'> | null,
): number | undefined {
  return useLive(
    query && { type: 'ALARM_COUNT', query },
    (_: number | undefined, { count }: { count: number }) => count,
  ).data;
}
