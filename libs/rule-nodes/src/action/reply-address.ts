import { BadInputError, type RuleMessage } from '@thornbill/model';
import { z } from 'zod';

/** Names the metadata that holds one part of a caller's address. */
export function metadataKey(fallback: string): z.ZodType<string> {
  return z
    .string()
    .nullish()
    .transform((key) => key || fallback);
}

export function replyAddress({ metadata }: RuleMessage, key: string): string {
  const value = Object.hasOwn(metadata, key) ? metadata[key] : undefined;
  if (!value) throw new BadInputError(`${key} is not present in the metadata!`);
  return value;
}
