import type { Answer } from '../api/operations.js';

export type Importable = 'device' | 'asset';
export type Preview = Answer<'post', '/api/device/bulk_import/preview'>;
export type Mapping = Preview['mapping'];
export type Column = Mapping['columns'][number];

const OF_ASSETS = {
  NAME: 'Name',
  TYPE: 'Profile',
  LABEL: 'Label',
  DESCRIPTION: 'Description',
  SERVER_ATTRIBUTE: 'Server attribute',
  TIMESERIES: 'Time series',
};
const OF_DEVICES = {
  SHARED_ATTRIBUTE: 'Shared attribute',
  IS_GATEWAY: 'Is a gateway',
  ACCESS_TOKEN: 'Access token',
  X509: 'X.509 certificate',
  MQTT_CLIENT_ID: 'MQTT client ID',
  MQTT_USER_NAME: 'MQTT user name',
  MQTT_PASSWORD: 'MQTT password',
};
const SKIP = { SKIP: 'Leave out' };

export const TARGETS: Record<Importable, Partial<Record<Column['type'], string>>> = {
  device: { ...OF_ASSETS, ...OF_DEVICES, ...SKIP },
  asset: { ...OF_ASSETS, ...SKIP },
};

export const needsKey = ({ type }: Column): boolean =>
  type.endsWith('_ATTRIBUTE') || type === 'TIMESERIES';

export const isCredential = ({ type }: Column): boolean => /^(ACCESS|X509|MQTT)/.test(type);

/** The choices for one file also hold for the next with its headings, such as its failed rows. */
export function carriedOver(last: Preview | undefined, guess: Preview): Mapping {
  const headings = ({ columns }: Preview): string =>
    JSON.stringify(columns.map(({ heading }) => heading));
  if (!last?.mapping.header || headings(last) !== headings(guess)) return guess.mapping;
  return { ...guess.mapping, columns: last.mapping.columns, update: last.mapping.update };
}
