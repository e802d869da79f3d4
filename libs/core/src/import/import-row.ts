import { BadInputError, type JsonObject, type Value, type Values } from '@thornbill/model';
import { plainSpelling } from './cell-text.js';
import { holdsText, valueOf } from './cell-values.js';
import type { CsvRow } from './csv-rows.js';
import { isKeyed, KEYED, type KeyedType, type PlainType } from './import-request.js';
import type { Sheet } from './sheet.js';

export interface ImportRow {
  readonly source: CsvRow;
  readonly name: string;
  /** As they are spelled in the file. */
  readonly fields: Partial<Record<PlainType, string>>;
  readonly additionalInfo: { readonly description?: string; readonly gateway?: boolean };
  readonly values: Record<KeyedType, Values>;
}

const FLAGS = new Map(
  Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }),
);

/** Empty cells are left out. */
export function toImportRow(
  source: CsvRow,
  { columns, mapping }: Sheet,
  convert: (members: JsonObject) => Values,
): ImportRow {
  if (source.problem !== undefined) throw new BadInputError(source.problem);
  const fields: ImportRow['fields'] = {};
  const values = Object.fromEntries(KEYED.map((type) => [type, new Map()])) as Record<
    KeyedType,
    Map<string, Value>
  >;
  for (const [index, cell] of source.cells.entries()) {
    const column = columns[index];
    if (!cell || !column || column.type === 'SKIP') continue;
    const { type, key } = column;
    if (!isKeyed(type)) fields[type] = cell;
    // Not even a tenant that casts numeric strings makes a number of it.
    else if (holdsText(column)) values[type].set(key, cell);
    else {
      const converted = convert(new Map([[key, valueOf(cell, column, mapping.delimiter)]]));
      values[type].set(key, converted.get(key) as Value);
    }
  }
  const name = plainSpelling(fields.NAME ?? '');
  if (name === '') throw new BadInputError('The name is empty');
  const additionalInfo = {
    ...(fields.DESCRIPTION && { description: fields.DESCRIPTION }),
    ...(fields.IS_GATEWAY && { gateway: flagOf(fields.IS_GATEWAY) }),
  };
  return { source, name, fields, additionalInfo, values };
}

function flagOf(cell: string): boolean {
  const value = FLAGS.get(cell.toLowerCase());
  if (value === undefined) throw new BadInputError('The gateway column must be true or false');
  return value;
}
