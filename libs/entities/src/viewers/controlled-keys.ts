import {
  type Command,
  type Key,
  membersOf,
  readConfiguration,
  type SaveTarget,
  saveTargetOf,
  type Source,
  sourcesOf,
  type Widget,
} from '@thornbill/dashboards';
import { entityIdsOf } from './shown-attributes.js';

export interface ControlledKey {
  readonly target: SaveTarget;
  readonly key: string;
  /** Any entity's, if it is left out. */
  readonly entityIds?: readonly string[] | undefined;
}

type Saved = Pick<ControlledKey, 'target' | 'key'>;

const COORDINATES = ['latitude', 'longitude'];

/** The keys that a dashboard's switches, sliders, buttons, forms and movable markers save. */
export function controlledKeys(configuration: unknown): ControlledKey[] {
  const read = readConfiguration(configuration);
  if ('cause' in read) return [];
  const { widgets, aliases } = read.dashboard;
  return widgets.flatMap((widget) =>
    sourcesOf(widget).flatMap((source) => {
      const entityIds = entityIdsOf(widget, source, aliases)?.map((id) => String(id).toLowerCase());
      return savedBy(widget, source).map((saved) => ({ ...saved, entityIds }));
    }),
  );
}

function savedBy(widget: Widget, { keys }: Source): Saved[] {
  switch (widget.type) {
    case 'switch':
      return [widget, widget.off ?? {}].flatMap((command) => sentBy(command, keys));
    case 'slider':
    case 'button':
      return sentBy(widget, keys);
    case 'form':
      return inPlace(keys.filter(({ role, input }) => role === undefined && !input?.readOnly));
    case 'map':
    case 'image-map':
      return widget.movable
        ? inPlace(keys.filter(({ name, role }) => COORDINATES.includes(role ?? name)))
        : [];
    default:
      return [];
  }
}

function sentBy({ target = 'rpc', saveAs, sends }: Command, shown: readonly Key[]): Saved[] {
  if (target === 'rpc') return [];
  // Only running a function would tell its keys, so it may save those that its control shows.
  const keys = saveAs ? [saveAs] : sends?.trim() ? keysIn(sends) : shown.map(({ name }) => name);
  return keys.map((key) => ({ target, key }));
}

function inPlace(keys: readonly Key[]): Saved[] {
  return keys.flatMap(({ name: key, type = 'timeseries' }) => {
    const target = saveTargetOf(type);
    return target ? { target, key } : [];
  });
}

function keysIn(json: string): string[] {
  try {
    return Object.keys(membersOf(JSON.parse(json)));
  } catch {
    return [];
  }
}
