import type { Body } from '../api/operations.js';

export type Importable = 'device' | 'asset';
export type ApiColumn = Body<'post', '/api/device/bulk_import'>['mapping']['columns'][number];

export interface Target {
  type: ApiColumn['type'] | 'SKIP';
  key: string;
}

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

export const TARGETS: Record<Importable, Partial<Record<Target['type'], string>>> = {
  device: { ...OF_ASSETS, ...OF_DEVICES, ...SKIP },
  asset: { ...OF_ASSETS, ...SKIP },
};

const HEADINGS: [RegExp, Target['type']][] = [
  [/^name$/, 'NAME'],
  [/^(type|profile)$/, 'TYPE'],
  [/^label$/, 'LABEL'],
  [/^description$/, 'DESCRIPTION'],
  [/^(is)?gateway$/, 'IS_GATEWAY'],
  [/^(access)?token$/, 'ACCESS_TOKEN'],
  [/^(x509|certificate)$/, 'X509'],
  [/^(mqtt)?clientid$/, 'MQTT_CLIENT_ID'],
  [/^(mqtt)?username$/, 'MQTT_USER_NAME'],
  [/^(mqtt)?password$/, 'MQTT_PASSWORD'],
];

export const needsKey = ({ type }: Target): boolean =>
  type.endsWith('_ATTRIBUTE') || type === 'TIMESERIES';

/** A heading that names no field becomes an attribute. Without a name, the first column is that. */
export function guessTargets(headings: readonly string[], noun: Importable): Target[] {
  const targets = headings.map((key): Target => {
    const plain = key.toLowerCase().replace(/^(device|asset)|[^a-z\d]/g, '');
    const known = HEADINGS.find(([pattern, type]) => pattern.test(plain) && type in TARGETS[noun]);
    return { key, type: known?.[1] ?? (key ? 'SERVER_ATTRIBUTE' : 'SKIP') };
  });
  return targets.some(({ type }) => type === 'NAME')
    ? targets
    : targets.with(0, { key: headings[0] ?? '', type: 'NAME' });
}

export function checkTargets(targets: readonly Target[], noun: Importable): void {
  const fields = targets
    .filter((target) => !needsKey(target) && target.type !== 'SKIP')
    .map(({ type }) => type);
  const twice = fields.find((type, index) => fields.indexOf(type) !== index);
  if (twice) throw new Error(`Only one column can be “${TARGETS[noun][twice] ?? twice}”.`);
  if (!fields.includes('NAME')) throw new Error('One column must be the name.');
}
