import { jest } from '@jest/globals';
import { AttributeStore } from '@thornbill/telemetry';
import { nextReceiveTimeUs, whenDone } from '@thornbill/runtime';
import { NO_CONTACT } from '../common/contact.js';
import {
  AlarmQueryService,
  AlarmService,
  AssetService,
  EntityQueryService,
  MAX_QUERIED_ENTITIES,
  systemScope,
  TenantService,
  tenantScope,
} from '../index.js';
import { openTestEntities } from '../testing/test-entities.js';
import { Statement } from './statement.js';

const COUNT = 40;
const name = { type: 'ENTITY_FIELD', key: 'name' };
const attribute = (key: string) => ({ type: 'ATTRIBUTE', key });
const above = (key: string, defaultValue: number) => ({
  key: attribute(key),
  predicate: {
    type: 'NUMERIC',
    operation: 'GREATER',
    value: { defaultValue, userValue: null, dynamicValue: null },
  },
});
const queryOf = (fields = {}, link = {}) => ({
  entityFilter: { kind: 'ofType', entityType: 'ASSET' },
  keyFilters: [],
  entityFields: [name],
  latestValues: [],
  pageLink: { page: 0, pageSize: 4, textSearch: null, sortOrder: null, ...link },
  ...fields,
});
const namesIn = ({ data }) => data.map(({ latest }) => latest.ENTITY_FIELD.name.value);

let entities, queries, scope;

beforeAll(async () => {
  entities = await openTestEntities();
  queries = entities.get(EntityQueryService);
  const draft = { ...NO_CONTACT, title: 'A', tenantProfileId: null, additionalInfo: null };
  const { id: tenantId } = await entities.get(TenantService).save(systemScope('test'), draft);
  scope = tenantScope(tenantId);
  for (let n = 0; n < COUNT; n++) {
    const { id } = await entities.get(AssetService).save(scope, { name: `asset${n}` });
    const values = new Map(Object.entries({ a: n, b: n % 2, c: n % 3, d: 1, text: `v${n}` }));
    const write = { tenantId, entityId: id, scope: 'SERVER_SCOPE', values };
    await whenDone((done) =>
      entities.get(AttributeStore).save({ ...write, receivedUs: nextReceiveTimeUs() }, done),
    );
    const originator = { entityType: 'ASSET', id };
    await entities.get(AlarmService).save(scope, { originator, type: `t${n}`, severity: 'MINOR' });
  }
}, 60_000);
afterEach(() => jest.restoreAllMocks());
afterAll(() => entities.lifecycle.stop());

/** As on a slow database: a statement runs out of time unless it is limited to so many rows. */
function slowBeyond(rows: number) {
  const { send } = Statement.prototype;
  return jest.spyOn(Statement.prototype, 'send').mockImplementation(function (text, _, query) {
    const isSmall = text.includes('$2::uuid[]') && this.values[1].length <= rows;
    return send.call(this, text, isSmall ? 60_000 : -1000, query);
  });
}

test('a slow query is run in slices, with the same result', async () => {
  const query = queryOf(
    { keyFilters: [above('a', 5), above('d', 0), above('b', 0), above('c', 0)] },
    { page: 1, sortOrder: { key: attribute('a'), direction: 'DESC' } },
  );
  const whole = await queries.select(scope, query);
  expect([namesIn(whole), whole.totalElements]).toEqual([
    ['asset25', 'asset23', 'asset19', 'asset17'],
    11,
  ]);
  slowBeyond(30);
  const sliced = await queries.select(scope, query);
  expect([namesIn(sliced), sliced.totalElements]).toEqual([namesIn(whole), 11]);
  expect(await queries.count(scope, query)).toBe(11);
});

test('so is a slow search of alarms', async () => {
  const lists = { typeList: [], statusList: [], severityList: [], assigneeId: null };
  const sortOrder = { key: { type: 'ALARM_FIELD', key: 'type' }, direction: 'DESC' };
  const query = queryOf({ alarmFields: [] }, { ...lists, textSearch: 't1', sortOrder });
  const found = await queries.select(scope, queryOf({}, { pageSize: COUNT }));
  jest.spyOn(queries, 'select').mockResolvedValue(found);
  slowBeyond(20);
  const { data, totalElements } = await entities.get(AlarmQueryService).find(scope, query);
  expect(data.map(({ alarm }) => alarm.type)).toEqual(['t19', 't18', 't17', 't16']);
  expect(totalElements).toBe(11);
});

test('a query that is too slow even for one entity is refused', async () => {
  slowBeyond(0);
  await expect(queries.count(scope, queryOf({ keyFilters: [above('a', 5)] }))).rejects.toThrow(
    'too costly',
  );
});

test('a search of 200 columns joins none of them, and finds text across columns', async () => {
  const sent = jest.spyOn(Statement.prototype, 'send');
  const unset = Array.from({ length: 198 }, (_, index) => attribute(`unset${index}`));
  const latestValues = [attribute('text'), ...unset, attribute('d')];
  const query = queryOf({ latestValues }, { textSearch: 'ASSET17 v17 1' });
  expect(namesIn(await queries.select(scope, query))).toEqual(['asset17']);
  expect(sent.mock.calls[0][0]).not.toContain('JOIN');
});

test('a list that takes too much memory is refused, and a smaller page of it is not', async () => {
  const assets = entities.get(AssetService);
  await entities.database.query(
    `UPDATE asset SET additional_info = json_build_object('text', repeat('x', 1000000))`,
  );
  await expect(assets.page(scope, { page: 0, pageSize: COUNT })).rejects.toThrow('smaller page');
  await expect(assets.list(scope)).rejects.toThrow('smaller page');
  expect((await assets.page(scope, { page: 1, pageSize: 3 })).data).toHaveLength(3);
});

test('alarm counts and pages cover more entities than a page holds', async () => {
  // Their ids come first, so that a first page would hold none of the assets that have alarms.
  await entities.database.query(
    `INSERT INTO asset (id, created_time, version, tenant_id, name, type, asset_profile_id)
     SELECT lpad(to_hex(n), 32, '0')::uuid, 0, 1, tenant_id, 'copy' || n, type, asset_profile_id
     FROM asset, generate_series(1, ${MAX_QUERIED_ENTITIES}) AS n WHERE name = 'asset0'`,
  );
  const value = { defaultValue: 'asset1', userValue: null, dynamicValue: null };
  const predicate = { type: 'STRING', operation: 'NOT_CONTAINS', value, ignoreCase: false };
  const alarms = entities.get(AlarmQueryService);
  const lists = { typeList: [], statusList: [], severityList: [], assigneeId: null };
  const count = (fields) => alarms.count(scope, { ...lists, ...queryOf(fields) });
  const keyFilters = [{ key: name, predicate }];
  const page = async (searchPropagatedAlarms, key, direction) => {
    const link = { ...lists, searchPropagatedAlarms, sortOrder: { key, direction } };
    const { data, totalElements } = await alarms.find(
      scope,
      queryOf({ keyFilters, alarmFields: [] }, link),
    );
    expect(totalElements).toBe(COUNT - 11);
    return data.map(
      ({ alarm, entity }) => `${alarm.type} ${entity.latest.ENTITY_FIELD.name.value}`,
    );
  };
  const rows = (...numbers) => numbers.map((n) => `t${n} asset${n}`);
  expect(await page(false, { type: 'ALARM_FIELD', key: 'type' }, 'DESC')).toEqual(rows(9, 8, 7, 6));
  expect(await page(false, name, 'ASC')).toEqual(rows(0, 2, 20, 21));
  expect(await page(true, attribute('a'), 'DESC')).toEqual(rows(39, 38, 37, 36));
  for (const searchPropagatedAlarms of [false, true]) {
    expect(await count({ searchPropagatedAlarms })).toBe(COUNT);
    expect(await count({ searchPropagatedAlarms, keyFilters })).toBe(COUNT - 11);
  }
}, 60_000);
