import { keyProblem } from '@thornbill/model';
import { z } from 'zod';
import { flag, orElse, text } from '../rest/schemas.js';
import { lostCharacterIn, plainSpelling } from './cell-text.js';

export const MAX_COLUMNS = 1000;
const MAX_PREVIEWED_ROWS = 100;

export const KEYED = ['SERVER_ATTRIBUTE', 'SHARED_ATTRIBUTE', 'TIMESERIES'] as const;
// prettier-ignore
export const PLAIN = [
  'NAME', 'TYPE', 'LABEL', 'DESCRIPTION', 'IS_GATEWAY', 'ACCESS_TOKEN', 'X509',
  'MQTT_CLIENT_ID', 'MQTT_USER_NAME', 'MQTT_PASSWORD',
] as const;

export type Importable = 'DEVICE' | 'ASSET';
export type KeyedType = (typeof KEYED)[number];
export type PlainType = (typeof PLAIN)[number];

export const isKeyed = (type: string): type is KeyedType => KEYED.includes(type as KeyedType);

const TYPES = `A column is one of ${PLAIN.join(', ')}, SKIP or, with a key, ${KEYED.join(', ')}`;

const column = z.object({
  type: z.enum([...PLAIN, ...KEYED, 'SKIP'], TYPES),
  key: text.transform((key) => plainSpelling(key ?? '')),
  valueType: z
    .enum(['TEXT', 'NUMBER'])
    .nullish()
    .describe("What an attribute's or a time series' cells hold. Without it, each is judged."),
});

export type Column = z.output<typeof column>;

const columns = z.array(column).max(MAX_COLUMNS);
const delimiter = z.string().regex(/^[^"\r\n]$/, 'Expected one character');

export const mapping = z.object({
  columns,
  delimiter: orElse(delimiter, ','),
  header: flag,
  headerLine: z.int().min(1).nullish().describe('Without it, the header is looked for.'),
  update: flag,
  replaceCredentials: flag.describe('Lets a row replace stronger credentials with weaker ones.'),
});

export type Mapping = z.output<typeof mapping>;

export const importRequest = z.object({ file: z.string(), mapping });

const offset = orElse(z.int().min(0), 0);

export const partRequest = importRequest.extend({
  offset,
  limit: z.int().min(1),
  previewedTs: z
    .int()
    .nullish()
    .describe(
      "The dry run's. An entity made since then is taken as new, so a part can be sent again.",
    ),
});

export const OUTCOMES = ['CREATED', 'UPDATED', 'FAILED'] as const;

export const previewRequest = z.object({
  file: z.string(),
  mapping: mapping
    .extend({
      columns: columns.nullish(),
      delimiter: delimiter.nullish(),
      header: z.boolean().nullish(),
    })
    .prefault({})
    .describe(
      'Without `columns`, they are guessed, and so is what else of the layout is left out.',
    ),
  outcome: z.enum(OUTCOMES).nullish().describe('Lists only the rows with this outcome.'),
  offset,
  limit: orElse(z.int().min(0).max(MAX_PREVIEWED_ROWS), MAX_PREVIEWED_ROWS),
});

export type ImportRequest = z.output<typeof importRequest>;
export type PartRequest = z.output<typeof partRequest>;
export type PreviewRequest = z.output<typeof previewRequest>;

/** Why no row can be imported with these columns. */
export function mappingProblem(given: readonly Column[]): string | undefined {
  const taken = new Map<string, number>();
  for (const [index, { type, key }] of given.entries()) {
    if (type === 'SKIP') continue;
    const problem = isKeyed(type) ? (lostCharacterIn([key]) ?? keyProblem(key)) : undefined;
    if (problem !== undefined) return `Column ${index + 1}: ${problem}`;
    const target = isKeyed(type) ? `${type} ${key}` : type;
    const first = taken.get(target);
    if (first !== undefined) {
      const both = `Columns ${first + 1} and ${index + 1}`;
      return isKeyed(type)
        ? `${both} both have the key ${JSON.stringify(key)}. Give one another key, or leave it out`
        : `${both} are both ${type}. Leave one out`;
    }
    taken.set(target, index);
  }
  return taken.has('NAME') ? undefined : 'A NAME column is required';
}
