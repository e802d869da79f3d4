import { z } from 'zod';
import { StartupError } from '../startup-error.js';
import { accountSettings } from './account-settings.js';
import { clusterSettings } from './cluster-settings.js';
import { outboundSettings } from './outbound-settings.js';
import { queueSettings, serviceSettings, storageSettings } from './service-settings.js';
import { transportSettings } from './transport-settings.js';

/** By the heading under which the docs list them. */
export const SETTING_GROUPS = {
  Service: serviceSettings,
  Storage: storageSettings,
  Accounts: accountSettings,
  Devices: transportSettings,
  'Queue and cache': queueSettings,
  'External rule nodes': outboundSettings,
  Cluster: clusterSettings,
};

const schema = z.object({
  ...serviceSettings,
  ...storageSettings,
  ...accountSettings,
  ...transportSettings,
  ...queueSettings,
  ...outboundSettings,
  ...clusterSettings,
});

/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging, @typescript-eslint/no-empty-object-type, @typescript-eslint/no-extraneous-class
   -- Nest injects by class, and the fields come from the schema. */
export interface Settings extends Readonly<z.output<typeof schema>> {}
export abstract class Settings {}
/* eslint-enable */

/** An empty variable counts as unset, as Compose and Helm leave them. */
export function readSettings(environment: NodeJS.ProcessEnv): Settings {
  const given = Object.entries(environment).filter(([, value]) => value !== '');
  const result = schema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join('.')} ${message}`);
  throw new StartupError([...new Set(problems)].join('\n'));
}
