import { isValueKey, type Latest, MAX_QUERIED_ENTITIES } from '@thornbill/entities';
import type { EntityId, Uuid } from '@thornbill/model';
import { Mutex, RateLimit, Signal } from '@thornbill/runtime';
import { readsSource, type ValueKey } from '@thornbill/telemetry';
import { z } from 'zod';
import type { AlarmData } from '../queries/query-results.js';
import { alarmQuery } from '../queries/query.schema.js';
import { fingerprintOf } from './fingerprint.js';
import { updateFrame } from './protocol.js';
import { Subscription } from './subscription.js';

const PAGE_RESEND_RATE = '10:60';

export const alarmDataCommand = z.object({ query: alarmQuery });

/** An alarm as the client has it. */
interface Listed {
  /** Of `latest`, it keeps only the entity's fields. */
  readonly alarm: AlarmData;
  readonly valuesFingerprint: string;
}

export function subscribeToAlarms(
  { query }: z.output<typeof alarmDataCommand>,
  subscription: Subscription,
): Promise<void> {
  return new AlarmPage(query, subscription).start();
}

/** Keeps a client's page of alarms current, with the `latestValues` of their entities. */
class AlarmPage {
  private readonly keys: readonly ValueKey[];
  private readonly resends = new RateLimit(PAGE_RESEND_RATE);
  /** So that what was read earlier is never sent later. */
  private readonly reads = new Mutex();
  private readonly valuesChanged = new Signal();
  private readonly changedEntities = new Set<Uuid>();
  private listed: Map<Uuid, Listed> | undefined;
  private following: Subscription | undefined;
  private totalEntities = 0;

  constructor(
    private readonly query: z.output<typeof alarmQuery>,
    private readonly subscription: Subscription,
  ) {
    this.keys = query.latestValues.filter(isValueKey);
  }

  async start(): Promise<void> {
    const { subscription, reads } = this;
    subscription.ended.on(() => this.following?.end());
    const { alarmsChanged } = subscription.session;
    await subscription.poll(() => reads.run(() => this.refreshAlarms()), alarmsChanged);
    if (this.keys.length > 0)
      await subscription.poll(() => reads.run(() => this.refreshValues()), this.valuesChanged);
  }

  private async refreshAlarms(): Promise<void> {
    const { scope, services } = this.subscription.session;
    const { query, listed } = this;
    const { page, totalEntities } = await services.alarmResults.find(scope, query);
    this.totalEntities = totalEntities;
    const found = new Set(page.data.map(({ id }) => id.id));
    const showsNew = query.pageLink.timeWindow > 0 && query.pageLink.page === 0;
    const isOtherSet =
      listed &&
      ([...listed.keys()].some((id) => !found.has(id)) || (showsNew && found.size > listed.size));
    if (listed === undefined || (isOtherSet && this.resends.tryTake())) {
      this.listed = new Map(page.data.map((alarm) => [alarm.id.id, listedOf(alarm)]));
      this.send({ data: page });
      if (this.keys.length > 0) await this.follow(entitiesOf(page.data));
      return;
    }
    this.update(
      page.data.filter((alarm) => {
        const before = listed.get(alarm.id.id);
        return before && ownFieldsOf(before.alarm) !== ownFieldsOf(alarm);
      }),
    );
  }

  /** Reads only the values, as they change far more often than the query's result. */
  private async refreshValues(): Promise<void> {
    const { scope, services } = this.subscription.session;
    const stale = [...(this.listed?.values() ?? [])].filter(({ alarm }) =>
      this.changedEntities.has(alarm.entityId.id),
    );
    this.changedEntities.clear();
    if (stale.length === 0) return;
    const alarms = stale.map(({ alarm }) => ({ ...alarm, latest: { ...alarm.latest } }));
    await services.entityQueries.addValues(scope, alarms, this.keys);
    this.update(
      alarms.filter(
        (alarm, index) => listedOf(alarm).valuesFingerprint !== stale[index]?.valuesFingerprint,
      ),
    );
  }

  private async follow(entities: readonly EntityId[]): Promise<void> {
    const { cmdId, type, session, isOpen } = this.subscription;
    if (!isOpen) return;
    const note = (id: Uuid): void => {
      this.changedEntities.add(id);
      this.valuesChanged.emit();
    };
    this.following?.end();
    this.following = new Subscription(cmdId, type, session);
    await this.following.follow(entities, {
      // A value may have changed between the query and the watch.
      start: () => {
        for (const { id } of entities) note(id);
        return Promise.resolve();
      },
      onUpdate: ({ entityId, source, keys }) => {
        if (this.keys.some(({ type, key }) => readsSource(type, source) && keys.includes(key)))
          note(entityId);
      },
      onLost: () => session.alarmsChanged.emit(),
    });
  }

  private update(alarms: readonly AlarmData[]): void {
    for (const alarm of alarms) this.listed?.set(alarm.id.id, listedOf(alarm));
    if (alarms.length > 0) this.send({ update: alarms });
  }

  private send(fields: object): void {
    this.subscription.send(
      updateFrame(this.subscription.cmdId, 'ALARM_DATA', {
        data: null,
        update: null,
        // A page covers them all, so a client must not warn of a limit.
        allowedEntities: Math.max(MAX_QUERIED_ENTITIES, this.totalEntities),
        totalEntities: this.totalEntities,
        ...fields,
      }),
    );
  }
}

function listedOf(alarm: AlarmData): Listed {
  const { ENTITY_FIELD, ...values }: Latest = alarm.latest;
  return {
    alarm: { ...alarm, latest: ENTITY_FIELD ? { ENTITY_FIELD } : {} },
    valuesFingerprint: fingerprintOf(JSON.stringify(values)),
  };
}

/** Without `latest`, whose fields carry the time of the query. */
function ownFieldsOf(alarm: AlarmData): string {
  return JSON.stringify({ ...alarm, latest: undefined });
}

function entitiesOf(alarms: readonly AlarmData[]): EntityId[] {
  return [...new Map(alarms.map(({ entityId }) => [entityId.id, entityId])).values()];
}
