import { BadInputError } from './errors.js';
import { type Json, JsonNumber, type JsonObject } from './json/json.js';

/** One element of a telemetry upload. Without `ts`, the receiver's time applies. */
export interface Sample {
  readonly ts: number | undefined;
  readonly members: JsonObject;
}

/** Reads `{k: v}`, `{ts, values: {k: v}}`, or an array of either. */
export function toSamples(upload: Json): Sample[] {
  return Array.isArray(upload)
    ? upload.map((element, index) => toSample(toObject(element, `Telemetry element ${index + 1}`)))
    : [toSample(toObject(upload, 'Telemetry'))];
}

export function toObject(json: Json, subject: string): JsonObject {
  if (json instanceof Map) return json;
  throw new BadInputError(`${subject} must be a JSON object`);
}

function toSample(members: JsonObject): Sample {
  const ts = members.get('ts');
  const values = members.get('values');
  if (ts === undefined || values === undefined) return { ts: undefined, members };
  return { ts: toTimestamp(ts), members: toObject(values, '"values"') };
}

function toTimestamp(json: Json): number {
  let ts = NaN;
  if (json instanceof JsonNumber) ts = Math.trunc(Number(json.literal));
  else if (typeof json === 'string' && /^[+-]?\d+$/.test(json)) ts = Number(json);
  if (Number.isSafeInteger(ts)) return ts;
  throw new BadInputError('"ts" must be a number of milliseconds since 1970, below 2^53');
}
