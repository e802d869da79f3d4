import {
  type FoundEntity,
  isValueKey,
  type Key,
  type Latest,
  MAX_QUERIED_ENTITIES,
  putLatest,
  type TimedText,
} from '@thornbill/entities';
import type { LiveUpdate } from '@thornbill/messages';
import { BadInputError, type Uuid } from '@thornbill/model';
import { Signal } from '@thornbill/runtime';
import { isOutranked, ReadBudget, readsSource, TIME_SERIES } from '@thornbill/telemetry';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { entityQuery, keys } from '../queries/query.schema.js';
import { nullable } from '../rest/schemas.js';
import { historyCommands, withHistory } from './entity-history.js';
import { fingerprintOf } from './fingerprint.js';
import { HistoryReader, MAX_FRAME_POINTS } from './history-reader.js';
import { updateFrame } from './protocol.js';
import { Subscription } from './subscription.js';

export const entityDataCommand = z.object({
  query: nullable(entityQuery),
  latestCmd: nullable(z.object({ keys })),
  ...historyCommands,
});

type Command = z.output<typeof entityDataCommand>;

/** What a later command with the same id builds on. */
interface View {
  readonly query: z.output<typeof entityQuery>;
  /** With the fingerprints of the values that the client has. */
  entities: Map<Uuid, FoundEntity>;
}

const DELETED: TimedText = { ts: 0, value: '' };
const views = new WeakMap<Subscription, View>();

export async function subscribeToEntities(
  command: Command,
  subscription: Subscription,
  previous?: Subscription,
): Promise<void> {
  const earlier = command.query === null && previous ? views.get(previous) : undefined;
  const query = command.query ?? earlier?.query;
  if (query === undefined) throw new BadInputError('Query is empty!');
  const view: View = { query, entities: new Map() };
  views.set(subscription, view);

  // Each set of entities is followed by a subscription of its own, which the next set ends.
  let current: Subscription | undefined;
  // An entity that was taken away is followed no more, even if it is back by the next refresh.
  let hasLost = false;
  const lost = new Signal();
  subscription.ended.on(() => current?.end());
  const { session, cmdId, type } = subscription;
  const refresh = async (): Promise<void> => {
    const latestValues = [...query.latestValues, ...(command.latestCmd?.keys ?? [])];
    const page = await session.services.entityQueries.select(session.scope, {
      ...query,
      latestValues,
    });
    const known = current ? view.entities : earlier?.entities;
    const isSameSet =
      known?.size === page.data.length && page.data.every(({ entityId }) => known.has(entityId.id));
    if ((current && isSameSet && !hasLost) || !subscription.isOpen) return;
    hasLost = false;
    current?.end();
    const following = (current = new Subscription(cmdId, type, session));
    view.entities = new Map(page.data.map((entity) => [entity.entityId.id, entity]));
    const send = (fields: object): void => following.send(entityFrame(cmdId, fields));
    const pusher = new Pusher(command, view.entities, send);
    const start = async (): Promise<void> => {
      const { entities, found: data } = await ReadBudget.run(async (budget) => {
        // The entities that are followed outlive the frame, and must not hold its values.
        const entities = page.data.map((entity) => ({
          ...entity,
          latest: mapLatest(entity.latest, (value) => value),
        }));
        await session.services.entityQueries.addValues(
          session.scope,
          entities,
          latestValues,
          budget,
        );
        const reader = new HistoryReader(session.services.series, budget);
        const viewer = await session.services.viewers.of(session.scope);
        return { entities, found: await withHistory(reader, viewer, entities, command) };
      }, MAX_FRAME_POINTS);
      for (const { entityId, latest } of entities)
        Object.assign(view.entities.get(entityId.id)?.latest ?? {}, mapLatest(latest, remembered));
      if (!isSameSet && command.latestCmd && command.tsCmd) {
        // ThingsBoard answers each of the two, and its clients take the points from the second frame.
        send({ data: { ...page, data: data.map((entity) => ({ ...entity, timeseries: {} })) } });
        send({ update: data });
      } else if (!isSameSet) send({ data: { ...page, data } });
      else if (command.historyCmd ?? command.tsCmd ?? command.aggHistoryCmd ?? command.aggTsCmd)
        send({ update: data });
      else pusher.catchUp(known, entities);
    };
    const live = pusher.isNeeded ? page.data.map(({ entityId }) => entityId) : [];
    await following.follow(live, {
      start,
      onUpdate: (update) => pusher.push(update),
      onLost() {
        hasLost = true;
        lost.emit();
      },
    });
  };
  await (query.pageLink.dynamic
    ? subscription.poll(refresh, lost, { tellsOfAll: false })
    : refresh());
}

function remembered({ ts, value }: TimedText): TimedText {
  return { ts, value: fingerprintOf(value) };
}

function mapLatest(latest: Latest, convert: (value: TimedText) => TimedText): Latest {
  const converted: Latest = {};
  for (const type of Object.keys(latest) as Key['type'][]) {
    for (const [key, value] of Object.entries(latest[type] ?? {}))
      putLatest(converted, { type, key }, convert(value));
  }
  return converted;
}

function entityFrame(cmdId: number, fields: object): object {
  return updateFrame(cmdId, 'ENTITY_DATA', {
    data: null,
    update: null,
    allowedEntities: MAX_QUERIED_ENTITIES,
    ...fields,
  });
}

/** Turns live updates into the pushes that one command asked for. */
class Pusher {
  private readonly latestKeys: readonly Key[];
  private readonly seriesKeys: ReadonlySet<string>;

  constructor(
    { latestCmd, tsCmd, aggTsCmd }: Command,
    private readonly entities: ReadonlyMap<Uuid, FoundEntity>,
    private readonly send: (fields: object) => void,
  ) {
    this.latestKeys = [
      ...(latestCmd?.keys.filter(isValueKey) ?? []),
      ...(aggTsCmd?.keys.map(({ key }) => ({ type: 'TIME_SERIES', key }) as const) ?? []),
    ];
    this.seriesKeys = new Set(tsCmd?.keys);
  }

  get isNeeded(): boolean {
    return this.latestKeys.length > 0 || this.seriesKeys.size > 0;
  }

  push({ entityId: id, source, ts, keys: names, texts }: LiveUpdate): void {
    const entity = this.entities.get(id);
    if (entity === undefined) return;
    const values = new Map(
      names.map((name, index) => [
        name,
        texts.length > 0 ? { ts, value: texts[index] ?? '' } : DELETED,
      ]),
    );
    const changed: Latest = {};
    for (const key of this.latestKeys) {
      const value = values.get(key.key);
      if (value === undefined || !readsSource(key.type, source)) continue;
      const kept = remembered(value);
      const held = entity.latest[key.type]?.[key.key];
      if (isDeepStrictEqual(held, kept) || (held && value !== DELETED && isOutranked(ts, held.ts)))
        continue;
      putLatest(entity.latest, key, kept);
      putLatest(changed, key, value);
    }
    this.sendLatest(entity, changed);

    const points = [...values].filter(([name]) => this.seriesKeys.has(name));
    if (source !== TIME_SERIES || points.length === 0) return;
    const timeseries = Object.fromEntries(points.map(([name, value]) => [name, [value]]));
    this.send({
      update: [{ entityId: entity.entityId, latest: null, timeseries, aggLatest: null }],
    });
  }

  /** Pushes what has changed since the client was sent these entities. */
  catchUp(sent: ReadonlyMap<Uuid, FoundEntity>, entities: readonly FoundEntity[]): void {
    for (const entity of entities) {
      const changed: Latest = {};
      for (const key of this.latestKeys) {
        const [before, now] = [sent.get(entity.entityId.id), entity].map(
          (each) => each?.latest[key.type]?.[key.key],
        );
        if (before && now && !isDeepStrictEqual(before, remembered(now)))
          putLatest(changed, key, now);
      }
      this.sendLatest(entity, changed);
    }
  }

  private sendLatest({ entityId }: FoundEntity, latest: Latest): void {
    if (Object.keys(latest).length > 0)
      this.send({ update: [{ entityId, latest, timeseries: null, aggLatest: null }] });
  }
}
