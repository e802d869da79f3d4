import { jest } from '@jest/globals';
import { ChangeFeed } from '@thornbill/change-feed';
import { ServiceBus } from '@thornbill/queue';
import { nextReceiveTimeUs, whenDone } from '@thornbill/runtime';
import { eventually } from '@thornbill/runtime/testing/waiting';
import {
  BATCH_WEIGHT,
  TelemetryWriter,
  TimeSeriesStore,
  weightOf,
  wholeView,
} from '@thornbill/telemetry';
import { randomUUID } from 'node:crypto';
import {
  DeviceService,
  EntityViewService,
  NO_CONTACT,
  systemScope,
  tenantScope,
  TenantService,
} from '../index.js';
import { openTestEntities } from '../testing/test-entities.js';
import { LatestCopier } from './latest-copier.js';
import { ViewWatch } from './view-watch.js';

// Nothing consumes the change feed here, so each test delivers what a tb-core would.
let context, get, tenantId;

beforeAll(async () => {
  context = await openTestEntities();
  ({ get } = context);
  ({ id: tenantId } = await get(TenantService).save(systemScope('test'), {
    ...NO_CONTACT,
    title: 'A',
  }));
}, 60_000);
afterAll(() => context.close());
afterEach(() => jest.restoreAllMocks());

const newSource = async () =>
  (await get(DeviceService).save(tenantScope(tenantId), { name: randomUUID() })).id;

/** As another process would, whose announcement has not arrived. */
async function addUnheardViews(sourceId, count = 1) {
  const rows = await context.database.query(
    `INSERT INTO entity_view (id, created_time, version, tenant_id, name, type, entity_type, entity_id, start_time_ms, end_time_ms, source_time)
     SELECT gen_random_uuid(), 1, 1, $1, gen_random_uuid(), 'a', 'DEVICE', $2, 0, 0, $4
     FROM generate_series(1, $3) RETURNING id`,
    [tenantId, sourceId, count, Date.now()],
  );
  return rows.map(({ id }) => id);
}

const saveView = (entityId, fields = {}) =>
  get(EntityViewService).save(tenantScope(tenantId), {
    ...{ name: randomUUID(), type: 'a', entityType: 'DEVICE', entityId, customerId: null },
    ...{ keys: null, startTimeMs: 0, endTimeMs: 0, additionalInfo: null, ...fields },
  });
const reading = (entityId, ts, values) => ({
  ...{ tenantId, entityType: 'DEVICE', entityId, ts, receivedUs: nextReceiveTimeUs() },
  ...{ values: new Map(Object.entries(values)), author: { job: 'test' } },
});
const store = (write) => whenDone((done) => get(TelemetryWriter).saveSeries(write, done));
const deliver = ({ entityType, entityId: id, ...write }) =>
  get(ChangeFeed).deliver({ ...write, kind: 'series', entityId: { entityType, id } }, {});

async function latestOf(entityId) {
  const latest = await get(TimeSeriesStore).latest(wholeView({ tenantId, entityId }));
  return Object.fromEntries([...latest].map(([key, { value }]) => [key, value]));
}

test('changes that come again, in any order, leave what one delivery would', async () => {
  const source = await newSource();
  const view = await saveView(source);
  const changes = [
    reading(source, 1, { a: 'old', b: 'only' }),
    reading(source, 2, { a: 'first' }),
    reading(source, 2, { a: 'corrected' }),
  ];
  for (const index of [2, 0, 1, 2, 1, 0]) await deliver(changes[index]);
  expect(await latestOf(view.id)).toEqual({ a: 'corrected', b: 'only' });

  await saveView(await newSource(), { id: view.id });
  await deliver(changes[2]);
  expect(await latestOf(view.id)).toEqual({});
});

test('a process that hears late of a view copies what it stored meanwhile', async () => {
  const source = await newSource();
  const [viewId] = await addUnheardViews(source);
  const missed = reading(source, 1, { a: 'missed' });
  await store(missed);
  await deliver(missed);
  expect(await latestOf(viewId)).toEqual({});
  get(ViewWatch).onSaved(tenantId);
  await eventually(async () => expect(await latestOf(viewId)).toEqual({ a: 'missed' }));
});

test('if that process ends first, the next one to start copies it', async () => {
  const source = await newSource();
  const view = await saveView(source);
  await eventually(async () =>
    expect(await get(ViewWatch).viewsOf(tenantId, source)).toHaveLength(1),
  );
  await get(LatestCopier).background.run(() => undefined);
  await store(reading(source, 1, { a: 'missed' }));
  expect(await latestOf(view.id)).toEqual({});

  const parts = [];
  const lifecycle = { add: (_, part) => parts.push(part) };
  const feed = { select: () => ({ listen: () => undefined }) };
  const bus = { on: () => undefined, missed: get(ServiceBus).missed };
  const watch = new ViewWatch(context.database, feed, bus, lifecycle);
  new LatestCopier(
    context.database,
    get(TimeSeriesStore),
    get(TelemetryWriter),
    watch,
    context.logger,
    lifecycle,
  );
  await Promise.all(parts.map((part) => part.start?.()));
  await eventually(async () => expect(await latestOf(view.id)).toEqual({ a: 'missed' }));
  await Promise.all(parts.map((part) => part.stop?.()));
});

test('a large reading reaches many views in batches of bounded bytes', async () => {
  const source = await newSource();
  const viewIds = await addUnheardViews(source, 12);
  get(ViewWatch).onSaved(tenantId);
  const written = jest.spyOn(get(TelemetryWriter), 'copySeriesIn');
  const large = 'x'.repeat(BATCH_WEIGHT / 4);
  await deliver(reading(source, 1, { large }));
  const weights = written.mock.calls.map(([, copies]) =>
    weightOf(copies.flatMap(({ values }) => [...values.values()])),
  );
  expect(Math.max(...weights)).toBeLessThan(BATCH_WEIGHT * 1.3);
  for (const id of viewIds) expect((await latestOf(id)).large).toHaveLength(large.length);
});

test('a source takes 1,000 views, and each of those can still be saved', async () => {
  const source = await newSource();
  await addUnheardViews(source, 999);
  const { id } = await saveView(source);
  await expect(saveView(source)).rejects.toThrow('at most 1000 entity views');
  await saveView(source, { id });
});
