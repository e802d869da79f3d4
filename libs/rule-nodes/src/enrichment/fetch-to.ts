import {
  parseJson,
  type RuleMessage,
  stringifyJson,
  toObject,
  type Value,
  valueToJson,
  valueToText,
} from '@thornbill/model';
import type { OldConfiguration } from '@thornbill/rule-engine';
import { z } from 'zod';
import { sideField } from '../configuration-fields.js';

export type Additions = readonly (readonly [string, Value | undefined])[];

export const fetchTo = sideField
  .nullish()
  .transform((side) => side ?? 'METADATA')
  .describe('Whether to add to the body (`DATA`) or to the metadata.');
export const dataMapping = z
  .record(z.string(), z.string())
  .describe('For each key or field to read, the key to add it under.');

/** Metadata gets texts, the body typed values. What is undefined is left out. */
export function enriched(
  message: RuleMessage,
  side: z.output<typeof sideField>,
  additions: Additions,
): RuleMessage {
  if (side === 'METADATA') {
    const metadata = { ...message.metadata };
    for (const [key, value] of additions)
      if (value !== undefined) metadata[key] = valueToText(value);
    return { ...message, metadata };
  }
  const body = toObject(parseJson(message.data), 'The body');
  for (const [key, value] of additions)
    if (value !== undefined) body.set(key, parseJson(valueToJson(value)));
  return { ...message, data: stringifyJson(body) };
}

/** The upgrade from a boolean key to `fetchTo`. */
export function sideFrom(
  key: string,
  ifTrue: 'DATA' | 'METADATA',
): (old: OldConfiguration) => void {
  const otherwise = ifTrue === 'DATA' ? 'METADATA' : 'DATA';
  return (old) => {
    old.fetchTo ??= String(old[key]) === 'true' ? ifTrue : otherwise;
    Reflect.deleteProperty(old, key);
  };
}

/** A field of an entity by its dotted path, as text. */
export function fieldOf(entity: object, path: string): string | undefined {
  const found = path
    .split('.')
    .reduce<unknown>(
      (json, key) =>
        Object.hasOwn(Object(json) as object, key)
          ? (json as Record<string, unknown>)[key]
          : undefined,
      entity,
    );
  if (found === undefined || found === null) return undefined;
  if (path === 'id') return fieldOf(entity, 'id.id');
  return typeof found === 'string' ? found : JSON.stringify(found);
}
