import * as z from 'zod';
import { functionBody, type KeyType } from './source.js';

/** Where a viewer is taken. */
export const action = z.object({
  /**
   * A `click` is on a row, a marker or the whole tile. A `button` stands in each row or marker's
   * popup, and a `header` one beside the title. An `element` is a part of the widget's HTML.
   */
  on: z.enum(['click', 'button', 'header', 'element']),
  /** For `element`, that part's `id` or `data-action`. */
  label: z.string().default(''),
  /** An `entity` opens the console's page of the entity. */
  opens: z.enum(['state', 'dashboard', 'url', 'entity']),
  /** A state's id. Without one, the state stays, and only its entity changes. */
  state: z.string().optional(),
  dashboardId: z.string().optional(),
  /** A path of the console, or an http or https URL. */
  url: z.string().optional(),
  /** The row's, marker's or tile's entity becomes the state's. */
  passesEntity: z.boolean().optional(),
  /** It is stored under this name, for the aliases that ask for it. */
  parameter: z.string().optional(),
  /** The state takes the place of the present one in the trail, and does not follow it. */
  replaces: z.boolean().optional(),
});

/** What a control sends to its entity. */
export const command = z.object({
  /** By default `rpc`. */
  target: z.enum(['rpc', 'shared', 'server', 'timeseries']).optional(),
  method: z.string().optional(),
  twoWay: z.boolean().optional(),
  persistent: z.boolean().optional(),
  timeoutMs: z.int().min(1).optional(),
  /** The key that is saved. Without one, the value is an object of keys. */
  saveAs: z.string().optional(),
  /** JSON text, sent in place of the control's value. */
  sends: z.string().optional(),
  /** `(value)` gives what is sent for the control's value. */
  convert: functionBody.optional(),
});

export type Action = z.output<typeof action>;
export type Command = z.output<typeof command>;
export type SaveTarget = Exclude<Command['target'], 'rpc' | undefined>;

/** Where a key is saved. Undefined for one that only a device or the platform writes. */
export function saveTargetOf(type: KeyType): SaveTarget | undefined {
  if (type === 'attribute') return 'server';
  return type === 'shared' || type === 'server' || type === 'timeseries' ? type : undefined;
}
