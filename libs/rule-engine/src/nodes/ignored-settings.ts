import { type Document, isDocument } from '@thornbill/entities';
import { ANY_VALUE, type NodeDescriptor } from './rule-node.js';

/** What exports hold for a setting that nobody chose, or that the upgrade of a node has left behind. */
const BLANKS = new Set(['null', 'false', '0', '', '[]', '{}']);

const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : JSON.stringify(value ?? null);

/** The keys of a configuration that its schema lacks, and that somebody expects to have an effect. */
export function unreadKeys(
  configuration: unknown,
  { properties }: Document,
  harmless: NodeDescriptor['harmless'] = {},
): string[] {
  return Object.entries(isDocument(configuration) ? configuration : {}).flatMap(([key, value]) => {
    const isRead = isDocument(properties) && Object.hasOwn(properties, key);
    const text = textOf(value);
    const isHarmless = harmless[key] === ANY_VALUE || textOf(harmless[key]) === text;
    return isRead || isHarmless || BLANKS.has(text) ? [] : key;
  });
}
