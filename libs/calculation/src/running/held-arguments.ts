import { parseJson, toValue, type Value } from '@thornbill/model';
import type { Source } from '@thornbill/rules';
import type { RollingArgument, SingleArgument } from '@thornbill/scripting';
import type { Sight } from '@thornbill/telemetry';
import type { Arguments, Place, Terms } from '../calculation.js';
import { bytesOf, defaultOf, isOversize } from '../values.js';
import {
  type HeldValue,
  jsonOf,
  order,
  type Stamp,
  type Standing,
  standingOf,
  takenOf,
} from './held-value.js';
import { RollingWindow } from './rolling-window.js';

type StoredValue = readonly [
  name: string,
  value: Omit<HeldValue, 'value'> & { readonly json?: string | undefined },
];
type StoredWindow = readonly [
  name: string,
  points: readonly (readonly [ts: number, value: number | null])[],
];

/** What of the arguments is kept in a field's state. */
export interface StoredArguments {
  readonly values: readonly StoredValue[];
  /** Only those that cannot be read from history again. */
  readonly windows: readonly StoredWindow[];
}

export const isRolling = ({ argument }: Source): boolean =>
  argument?.refEntityKey.type === 'TS_ROLLING';
export const isSeries = ({ store }: Source): boolean => store === 'TIME_SERIES';
export const isOwnSeries = (source: Source): boolean =>
  isSeries(source) && source.from.role === 'own';

/** The values of one field's arguments for one entity. */
export class HeldArguments {
  readonly windows = new Map<string, RollingWindow>();
  private readonly values = new Map<string, HeldValue>();
  /** Changes that are behind stand in for the held values, in the next calculation alone. */
  private behind: Map<string, HeldValue> | undefined;

  constructor({ field, terms }: Place, stored?: StoredArguments) {
    for (const [name, { json, ...held }] of stored?.values ?? [])
      this.values.set(name, {
        ...held,
        value: json === undefined ? undefined : toValue(parseJson(json) ?? ''),
      });
    for (const { name, argument } of field.held.filter(isRolling)) {
      const window = new RollingWindow(argument as NonNullable<typeof argument>, terms);
      const points = stored?.windows.find(([each]) => each === name)?.[1];
      if (points)
        Object.assign(window, {
          hasUnstored: true,
          points: points.map(([ts, value]) => [ts, value ?? NaN]),
        });
      this.windows.set(name, window);
    }
  }

  get stored(): StoredArguments {
    return {
      values: Array.from(
        this.values,
        ([name, { ts, receivedUs, isOversize, takenUntil, value }]) => [
          name,
          { ts, receivedUs, isOversize, takenUntil, json: jsonOf(value) },
        ],
      ),
      windows: [...this.windows].flatMap(([name, { hasUnstored, points }]) =>
        hasUnstored ? [[name, points] as const] : [],
      ),
    };
  }

  get valueBytes(): number {
    let bytes = 0;
    for (const { value } of this.values.values()) bytes += value === undefined ? 0 : bytesOf(value);
    return bytes;
  }

  /** Roughly what they take of memory. */
  get bytes(): number {
    let bytes = this.values.size * 200 + this.valueBytes;
    for (const { points } of this.windows.values()) bytes += points.length * 80;
    return bytes;
  }

  held(name: string): HeldValue | undefined {
    return this.values.get(name);
  }

  /** Takes a change, unless it is old. Null deletes. */
  take(source: Source, stamp: Stamp, value: Value | null, terms: Terms): Standing {
    const { name } = source;
    const held = this.values.get(name);
    const incoming = heldValueOf(stamp, value, terms);
    const standing = standingOf(incoming, held, isSeries(source));
    if (standing === 'newest') this.values.set(name, incoming);
    if (standing !== 'behind' || held === undefined) return standing;
    const hasCaughtUp = order(incoming, held, isSeries(source)) >= 0;
    this.values.set(name, hasCaughtUp ? incoming : { ...held, takenUntil: takenOf(incoming) });
    (this.behind ??= new Map()).set(name, incoming);
    return standing;
  }

  /** Takes what the store has, if that is newer. */
  takeStored(source: Source, found: (Stamp & { value: Value }) | undefined, terms: Terms): void {
    const held = this.values.get(source.name);
    if (found === undefined || (held && order(found, held, isSeries(source)) <= 0)) return;
    const takenUntil =
      held && held.takenUntil === undefined ? takenOf(held) : (held?.takenUntil ?? null);
    this.values.set(source.name, { ...heldValueOf(found, found.value, terms), takenUntil });
  }

  /** The values from the store are about to be calculated with, so their own changes are old. */
  countStoredAsTaken(): void {
    for (const [name, held] of this.values)
      this.values.set(name, { ...held, takenUntil: undefined });
  }

  forget(name: string): void {
    this.values.delete(name);
  }

  /**
   * A default has the time `startedAt`, which counts as the latest only if all are defaults. Of the
   * entity's own readings, those that `sight` hides count as absent. A default then has the hidden
   * reading's time, so that a change of customer neither starts nor ends a silence.
   */
  resolve(sources: readonly Source[], now: number, startedAt: number, sight?: Sight): Arguments {
    const all = new Map<string, SingleArgument | RollingArgument>();
    const missing: string[] = [];
    let [latestTs, hasOversize] = [-Infinity, false];
    for (const source of sources) {
      const { name } = source;
      const window = this.windows.get(name);
      const limited = sight && isOwnSeries(source) ? sight : undefined;
      let held = window ? undefined : (this.behind?.get(name) ?? this.values.get(name));
      const hiddenTs = held && limited?.sees(held.ts) === false ? held.ts : undefined;
      if (hiddenTs !== undefined) held = undefined;
      const found =
        window?.argumentAt(now, limited) ??
        (held?.value === undefined ? undefined : { ts: held.ts, value: held.value });
      const fallback = found || window ? undefined : defaultOf(source);
      if (found)
        latestTs = Math.max(
          latestTs,
          'points' in found ? (found.points.at(-1)?.[0] ?? 0) : found.ts,
        );
      if (held?.isOversize) hasOversize = true;
      else if (found) all.set(name, found);
      else if (fallback === undefined) missing.push(name);
      else all.set(name, { ts: hiddenTs ?? startedAt, value: fallback });
    }
    this.behind = undefined;
    return {
      arguments: all,
      missing,
      isOversize: hasOversize,
      latestTs: latestTs > -Infinity ? latestTs : now,
    };
  }
}

function heldValueOf({ ts, receivedUs }: Stamp, value: Value | null, terms: Terms): HeldValue {
  if (value !== null && isOversize(value, terms))
    return { ts, receivedUs, value: undefined, isOversize: true };
  return { ts, receivedUs, value: value ?? undefined };
}
