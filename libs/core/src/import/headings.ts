// What the words in a header say about its columns.
import type { RowTest } from './csv-rows.js';
import { type Column, type Importable, isKeyed, type PlainType } from './import-request.js';

const FIELDS = new Map<string, PlainType>([
  ['name', 'NAME'],
  ['type', 'TYPE'],
  ['profile', 'TYPE'],
  ['label', 'LABEL'],
  ['description', 'DESCRIPTION'],
]);
const DEVICE_FIELDS = new Map<string, PlainType>([
  ...FIELDS,
  ['gateway', 'IS_GATEWAY'],
  ['isgateway', 'IS_GATEWAY'],
  ['token', 'ACCESS_TOKEN'],
  ['accesstoken', 'ACCESS_TOKEN'],
  ['x509', 'X509'],
  ['certificate', 'X509'],
  ['mqttclientid', 'MQTT_CLIENT_ID'],
  ['mqttusername', 'MQTT_USER_NAME'],
  ['mqttpassword', 'MQTT_PASSWORD'],
]);

function wordOf(heading: string): string {
  return heading.toLowerCase().replace(/^\s*(device|asset)|[\s_.*:-]/g, '');
}

const fieldOf = (heading: string): PlainType | undefined => DEVICE_FIELDS.get(wordOf(heading));

/** A header says "name", or names two other fields. */
export const namesFields: RowTest = (cells) => {
  const named = new Set(cells.flatMap((cell) => fieldOf(cell) ?? []));
  return named.size > 1 || named.has('NAME');
};

/** A header says "name" above the names, or has the types or keys of two other columns. */
export function namesColumns(columns: readonly Column[]): RowTest {
  const keys = columns.map(({ key }) => wordOf(key));
  return (cells) => {
    const named = columns.filter(({ type }, index) => {
      const cell = cells[index];
      return cell && (isKeyed(type) ? wordOf(cell) === keys[index] : fieldOf(cell) === type);
    });
    return named.length > 1 || named[0]?.type === 'NAME';
  };
}

/** A heading that names no field becomes an attribute. Without a name, the first may be that. */
export function guessColumns(
  headings: readonly string[],
  firstAt: number,
  entityType: Importable,
): Column[] {
  const words = headings.map(wordOf);
  const fields = new Map<string, Column['type']>(entityType === 'DEVICE' ? DEVICE_FIELDS : FIELDS);
  // Alone, a user name or a client id is more likely a person's than a device's login.
  const loginParts = ['clientid', 'username', 'password'].filter((part) =>
    words.some((word) => word === part || word === `mqtt${part}`),
  );
  fields.set('password', 'SKIP').set('', 'SKIP');
  for (const part of loginParts.length > 1 ? loginParts : []) {
    const type = fields.get(`mqtt${part}`);
    if (type) fields.set(part, type);
  }
  const columns = headings.map((key, index): Column => {
    const word = words[index] ?? '';
    // The word of a heading that says only "Device" is empty.
    return {
      key,
      type: key && !word ? 'SERVER_ATTRIBUTE' : (fields.get(word) ?? 'SERVER_ATTRIBUTE'),
    };
  });
  if (columns.some(({ type }) => type === 'NAME')) return columns;
  const nameAt = Math.max(
    headings.findIndex((heading) => /^(device|asset)$/i.test(heading)),
    firstAt,
  );
  if (fieldOf(headings[nameAt] ?? '')) return columns;
  return columns.map((column, index) => (index === nameAt ? { ...column, type: 'NAME' } : column));
}
