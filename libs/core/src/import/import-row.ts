import type { DeviceSaveOptions } from '@thornbill/entities';
import {
  BadInputError,
  type Json,
  JsonNumber,
  type JsonObject,
  parseUpload,
  TooLargeError,
} from '@thornbill/model';
import { z } from 'zod';
import { flag, orElse, text } from '../rest/schemas.js';

const KEYED = ['SERVER_ATTRIBUTE', 'SHARED_ATTRIBUTE', 'TIMESERIES'] as const;
// prettier-ignore
const PLAIN = [
  'NAME', 'TYPE', 'LABEL', 'DESCRIPTION', 'IS_GATEWAY', 'ACCESS_TOKEN', 'X509',
  'MQTT_CLIENT_ID', 'MQTT_USER_NAME', 'MQTT_PASSWORD',
] as const;

const column = z.union(
  [
    z.object({ type: z.enum(PLAIN), key: text.transform(() => null) }),
    z.object({ type: z.enum(KEYED), key: z.string().min(1) }),
  ],
  `A column is one of ${PLAIN.join(', ')} or, with a key, ${KEYED.join(', ')}`,
);

export const importRequest = z.object({
  file: z.string(),
  mapping: z.object({
    columns: z
      .array(column)
      .max(1000)
      .refine(
        (columns) => columns.some(({ type }) => type === 'NAME'),
        'A NAME column is required',
      ),
    delimiter: orElse(z.string().regex(/^[^"\r\n]$/, 'Expected one character'), ','),
    header: flag,
    update: flag,
  }),
});

export type ImportRequest = z.output<typeof importRequest>;

export interface ImportRow {
  readonly line: number;
  readonly name: string;
  readonly fields: Partial<Record<(typeof PLAIN)[number], string>>;
  readonly additionalInfo: Readonly<Record<string, unknown>>;
  readonly data: Record<(typeof KEYED)[number], JsonObject>;
}

/** `007` and `+1` are no such numbers, and stay text. */
const NUMBER = /^-?(0|[1-9]\d{0,30})(\.\d{1,30})?([eE][+-]\d{1,2})?$/;
const DECIMAL_COMMA = /^-?(0|[1-9]\d*),\d+$/;
const MAYBE_THOUSANDS = /^-?[1-9]\d{0,2},\d{3}$/;
const FLAGS = new Map(
  Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }),
);

/** Empty cells are left out. */
export function toImportRow(
  line: number,
  cells: readonly string[],
  columns: ImportRequest['mapping']['columns'],
  delimiter: string,
): ImportRow {
  const fields: ImportRow['fields'] = {};
  const data: ImportRow['data'] = {
    SERVER_ATTRIBUTE: new Map(),
    SHARED_ATTRIBUTE: new Map(),
    TIMESERIES: new Map(),
  };
  for (const [index, each] of columns.entries()) {
    const cell = cells[index];
    if (!cell) continue;
    if (each.key === null) fields[each.type] = cell;
    else data[each.type].set(each.key, valueOf(cell, delimiter));
  }
  if (fields.NAME === undefined) throw new BadInputError('The name is empty');
  const additionalInfo = {
    ...(fields.DESCRIPTION && { description: fields.DESCRIPTION }),
    ...(fields.IS_GATEWAY && { gateway: flagOf(fields.IS_GATEWAY) }),
  };
  return { line, name: fields.NAME, fields, additionalInfo, data };
}

export function credentialsOf({ fields }: ImportRow): DeviceSaveOptions['credentials'] {
  const {
    MQTT_CLIENT_ID: clientId,
    MQTT_USER_NAME: userName,
    MQTT_PASSWORD: password,
    X509,
    ACCESS_TOKEN,
  } = fields;
  if (clientId ?? userName ?? password) {
    const credentialsValue = JSON.stringify({ clientId, userName, password });
    return { credentialsType: 'MQTT_BASIC', credentialsId: null, credentialsValue };
  }
  if (X509)
    return { credentialsType: 'X509_CERTIFICATE', credentialsId: null, credentialsValue: X509 };
  return ACCESS_TOKEN
    ? { credentialsType: 'ACCESS_TOKEN', credentialsId: ACCESS_TOKEN, credentialsValue: null }
    : undefined;
}

function flagOf(cell: string): boolean {
  const value = FLAGS.get(cell.toLowerCase());
  if (value === undefined) throw new BadInputError('The gateway column must be true or false');
  return value;
}

function valueOf(cell: string, delimiter: string): Json {
  if (/^(true|false)$/i.test(cell)) return cell.toLowerCase() === 'true';
  // Where spreadsheets put semicolons between cells, the comma is the decimal mark.
  const hasDecimalComma = delimiter === ';' && DECIMAL_COMMA.test(cell);
  if (hasDecimalComma && MAYBE_THOUSANDS.test(cell))
    throw new BadInputError(
      `The comma in ${cell} may mark decimals or thousands: write it with a point, or without`,
    );
  const literal = hasDecimalComma ? cell.replace(',', '.') : cell;
  if (NUMBER.test(literal)) return new JsonNumber(literal);
  if (!/^[[{]/.test(cell)) return cell;
  try {
    const json = parseUpload(cell);
    // The platform's own parser also takes `[spare]`, which is text.
    JSON.parse(cell);
    return json;
  } catch (error) {
    if (error instanceof TooLargeError) throw error;
    return cell;
  }
}
