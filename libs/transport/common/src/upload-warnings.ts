import { Injectable } from '@nestjs/common';
import { type Json, type JsonObject, repeatedKeyIn, type Sample } from '@thornbill/model';
import { RateLimits } from '@thornbill/runtime';
import { CoreLink } from './core-link.js';
import type { Device } from './device.js';

const YEAR_MS = 365 * 86_400_000;
const MAX_AHEAD_MS = 15 * 60_000;
const EVENTS_PER_DEVICE = '1:600';
/** A whole fleet may share a fault of its firmware. */
const EVENTS_PER_TENANT = '1000:60';

/** Gives a device an error event for an upload that is accepted, but is hardly what it meant. */
@Injectable()
export class UploadWarnings {
  private readonly events = new RateLimits();

  constructor(private readonly core: CoreLink) {}

  /** `samples` were read from `body`. */
  check(device: Device, body: Json, samples: readonly Sample[], now: number): void {
    let index = 0;
    for (const { ts, members } of samples) {
      const element = (Array.isArray(body) ? body[index++] : body) as JsonObject;
      this.checkKeys(device, members);
      if (ts === undefined) continue;
      this.checkKeys(device, element);
      if (element.size > 2) this.warn(device, 'ignoredMember', () => ignoredMember(element));
      if (ts > now + MAX_AHEAD_MS || ts < now - YEAR_MS)
        this.warn(device, 'wrongClock', () => wrongClock(ts, now));
    }
    if (samples.length > 1 && !hasOrderedTimes(samples))
      this.warnOfRepeat(device, keyRepeatedAcross(samples));
  }

  checkKeys(device: Device, members: JsonObject): void {
    this.warnOfRepeat(device, repeatedKeyIn(members));
  }

  private warnOfRepeat(device: Device, key: string | undefined): void {
    if (key === undefined) return;
    const describe = (): string =>
      `An upload gives ${quoted(key)} more than once for the same time. The last one counts`;
    this.warn(device, 'repeatedKey', describe);
  }

  private warn(device: Device, problem: string, describe: () => string): void {
    if (
      this.events.tryTake(device.id + problem, EVENTS_PER_DEVICE) &&
      this.events.tryTake(device.tenantId + problem, EVENTS_PER_TENANT)
    )
      this.core.send(device, {
        kind: 'deviceError',
        method: `upload: ${problem}`,
        error: describe(),
      });
  }
}

function quoted(key: string): string {
  return JSON.stringify(key.slice(0, 100));
}

function ignoredMember(element: JsonObject): string {
  const key = [...element.keys()].find((each) => each !== 'ts' && each !== 'values') ?? '';
  return `${quoted(key)} stands beside "ts" and "values", and is ignored. Put it inside "values"`;
}

function wrongClock(ts: number, now: number): string {
  const isNear = (ms: number): boolean => Math.abs(ms - now) < YEAR_MS;
  let problem = `is ${ts > now ? 'in the future' : 'over a year old'}. Check the device's clock`;
  if (isNear(ts * 1000)) problem = 'seems to be in seconds. Send milliseconds';
  if (isNear(ts / 1000)) problem = 'seems to be in microseconds. Send milliseconds';
  return `The timestamp ${ts} ${problem}. The reading is stored at that time`;
}

/** Whether the times rise strictly or fall strictly, as they mostly do. Then no two are the same. */
function hasOrderedTimes(samples: readonly Sample[]): boolean {
  const step = (index: number): number =>
    (samples[index]?.ts ?? NaN) - (samples[index - 1]?.ts ?? NaN);
  const direction = step(1);
  return samples.every((_, index) => index === 0 || step(index) * direction > 0);
}

function keyRepeatedAcross(samples: readonly Sample[]): string | undefined {
  const keysAt = new Map<number | undefined, Set<string>>();
  for (const { ts, members } of samples) {
    const keys = keysAt.get(ts) ?? new Set();
    keysAt.set(ts, keys);
    for (const key of members.keys()) {
      if (keys.has(key)) return key;
      keys.add(key);
    }
  }
  return undefined;
}
