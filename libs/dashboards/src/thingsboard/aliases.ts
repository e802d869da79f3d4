import { type Members, membersOf } from '../json.js';
import { type Alias, type EntityRef, STATE_ENTITY } from '../source.js';
import type { Report } from './report.js';
import { at, bounded, entries, ifTrue, text } from './read.js';
import { words } from './words.js';

const NO_ID = '13814000-1dd2-11b2-8080-808080808080';
const OF_ONE = /^(singleEntity|apiUsageState)$/;
const OF_MANY =
  /^(entity(List|Name|Type)|(device|asset|entityView)(Type|SearchQuery)|relationsQuery)$/;

/** A dashboard's aliases, and one more for each device that a widget names directly. */
export class Aliases {
  readonly all: Alias[] = [];
  private readonly idsByName = new Map<unknown, string>();
  private readonly idsByDevice = new Map<unknown, string>();
  private readonly unnamed: Alias[] = [];

  constructor(stored: unknown, omitAt: (where: string) => Report) {
    for (const [id, { alias, filter }] of entries(stored)) {
      const name = words(alias) ?? id;
      this.add({ id, name, ...selectionOf(membersOf(filter), omitAt(name)) });
      this.idsByName.set(alias, id);
    }
  }

  /** Thresholds refer to an alias by its name. */
  idOf(name: unknown): string | undefined {
    return this.idsByName.get(name);
  }

  ofDevice(deviceId: string, name = ''): string {
    const known = this.idsByDevice.get(deviceId);
    if (known !== undefined) return known;
    const singleEntity = { entityType: 'DEVICE', id: deviceId };
    const alias = {
      id: `device-${deviceId}`,
      name,
      filter: { type: 'singleEntity', singleEntity },
    };
    this.add(alias);
    if (!name) this.unnamed.push(alias);
    return alias.id;
  }

  /** An export holds no device's name, so the first widget that shows one is the best hint. */
  nameNewDevices(widgetTitle: string): void {
    const devices = this.unnamed.splice(0);
    for (const [index, alias] of devices.entries())
      alias.name = `Device ${devices.length > 1 ? `${index + 1} ` : ''}of “${widgetTitle}”`;
  }

  private add(alias: Alias): void {
    this.all.push(alias);
    const { entityType, id } = at(alias.filter, 'singleEntity');
    if (alias.filter.type === 'singleEntity' && entityType === 'DEVICE')
      this.idsByDevice.set(id, alias.id);
  }
}

function selectionOf(stored: Members, omit: Report): Omit<Alias, 'id' | 'name'> {
  const { resolveMultiple, rootStateEntity, stateEntityParamName, defaultStateEntity, ...rest } =
    membersOf(bounded(stored));
  const type = text(rest.type) ?? '';
  const opened = { entityType: STATE_ENTITY };
  const ofState = { parameter: text(stateEntityParamName), fallback: refOf(defaultStateEntity) };
  if (type === 'stateEntity')
    return { filter: { type: 'singleEntity', singleEntity: opened }, ...ofState };
  if (OF_ONE.test(type)) return { filter: { ...rest, type } };
  if (!OF_MANY.test(type)) {
    omit(
      `This alias finds nothing, because its filter${type && ` (${type})`} does not exist here.`,
    );
    return { filter: { type: 'entityList', entityType: 'DEVICE', entityList: [] } };
  }
  const single = ifTrue(resolveMultiple === false);
  return rootStateEntity === true
    ? { filter: { ...rest, type, rootEntity: opened }, ...ofState, single }
    : { filter: { ...rest, type }, single };
}

function refOf(json: unknown): EntityRef | undefined {
  const entityType = text(membersOf(json).entityType);
  const id = text(membersOf(json).id);
  // The viewer's tenant, customer or user needs no id.
  if (entityType?.startsWith('CURRENT_')) return { entityType, id: id ?? NO_ID };
  return entityType && id ? { entityType, id } : undefined;
}
