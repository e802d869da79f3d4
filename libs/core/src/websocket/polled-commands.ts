import { MAX_QUERIED_ENTITIES } from '@thornbill/entities';
import { ENTITY_TYPES } from '@thornbill/model';
import { RateLimit, type Signal } from '@thornbill/runtime';
import { z } from 'zod';
import type { AlarmData } from '../queries/query-results.js';
import { alarmCountQuery, alarmCriteria, alarmQuery, countQuery } from '../queries/query.schema.js';
import { uuid } from '../rest/schemas.js';
import { updateFrame } from './protocol.js';
import type { Subscription } from './subscription.js';

const PAGE_RESEND_RATE = '10:60';

export const entityCountCommand = z.object({ query: countQuery });
export const alarmCountCommand = z.object({ query: alarmCountQuery });
export const alarmDataCommand = z.object({ query: alarmQuery });
export const alarmStatusCommand = z.object({
  originatorId: z.object({ entityType: z.enum(ENTITY_TYPES), id: uuid }),
  typeList: alarmCriteria.typeList,
  severityList: alarmCriteria.severityList,
});

export function subscribeToEntityCount(
  { query }: z.output<typeof entityCountCommand>,
  subscription: Subscription,
): Promise<void> {
  const { scope, services } = subscription.session;
  return sendChanges(subscription, 'COUNT_DATA', 'count', () =>
    services.entityQueries.count(scope, query),
  );
}

export function subscribeToAlarmCount(
  { query }: z.output<typeof alarmCountCommand>,
  subscription: Subscription,
): Promise<void> {
  const { scope, services, alarmsChanged } = subscription.session;
  return sendChanges(
    subscription,
    'ALARM_COUNT_DATA',
    'count',
    () => services.alarmQueries.count(scope, query),
    alarmsChanged,
  );
}

export async function subscribeToAlarmStatus(
  { originatorId, ...lists }: z.output<typeof alarmStatusCommand>,
  subscription: Subscription,
): Promise<void> {
  const { scope, services, alarmsChanged } = subscription.session;
  await services.directory.authorize(scope, originatorId, 'read');
  const entityFilter = { type: 'singleEntity', singleEntity: originatorId };
  const query = alarmCountQuery.parse({ ...lists, statusList: ['ACTIVE'], entityFilter });
  const isActive = async (): Promise<boolean> =>
    (await services.alarmQueries.count(scope, query)) > 0;
  await sendChanges(subscription, 'ALARM_STATUS', 'active', isActive, alarmsChanged);
}

export function subscribeToAlarms(
  { query }: z.output<typeof alarmDataCommand>,
  subscription: Subscription,
): Promise<void> {
  const { scope, services, alarmsChanged } = subscription.session;
  const resends = new RateLimit(PAGE_RESEND_RATE);
  const showsNew = query.pageLink.timeWindow > 0 && query.pageLink.page === 0;
  let sent: Map<string, string> | undefined;
  return subscription.poll(async () => {
    const { page, totalEntities } = await services.alarmResults.find(scope, query);
    const send = (fields: object): void => {
      const counts = { allowedEntities: MAX_QUERIED_ENTITIES, totalEntities };
      subscription.send(
        updateFrame(subscription.cmdId, 'ALARM_DATA', {
          data: null,
          update: null,
          ...counts,
          ...fields,
        }),
      );
    };
    const found = new Map(page.data.map((alarm) => [alarm.id.id, fingerprintOf(alarm)]));
    const before = sent;
    const isOtherSet =
      before &&
      ([...before.keys()].some((id) => !found.has(id)) || (showsNew && found.size > before.size));
    if (before === undefined || (isOtherSet && resends.tryTake())) {
      sent = found;
      send({ data: page });
      return;
    }
    const update = page.data.filter(
      ({ id: { id } }) => before.has(id) && before.get(id) !== found.get(id),
    );
    for (const alarm of update) before.set(alarm.id.id, fingerprintOf(alarm));
    if (update.length > 0) send({ update });
  }, alarmsChanged);
}

/** Without `latest`, whose fields carry the time of the query. */
function fingerprintOf(alarm: AlarmData): string {
  return JSON.stringify({ ...alarm, latest: undefined });
}

function sendChanges(
  subscription: Subscription,
  updateType: string,
  field: string,
  read: () => Promise<number | boolean>,
  cause?: Signal,
): Promise<void> {
  let sent: number | boolean | undefined;
  return subscription.poll(async () => {
    const value = await read();
    if (value !== sent)
      subscription.send(updateFrame(subscription.cmdId, updateType, { [field]: value }));
    sent = value;
  }, cause);
}
