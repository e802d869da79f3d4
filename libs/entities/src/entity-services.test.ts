import { Database } from '@thornbill/database';
import { deriveId } from '@thornbill/model';
import { AlarmService, DeviceService, systemScope, TenantService, tenantScope } from './index.js';
import { NO_CONTACT } from './common/contact.js';
import { openTestEntities } from './testing/test-entities.js';

const SYSTEM = systemScope('test');
let entities, database, devices, alarms, tenants;

beforeAll(async () => {
  entities = await openTestEntities();
  [database, devices, alarms, tenants] = [Database, DeviceService, AlarmService, TenantService].map(
    entities.get,
  );
}, 60_000);
afterAll(() => entities.lifecycle.stop());

async function newScope() {
  const draft = { ...NO_CONTACT, title: 'A', tenantProfileId: null, additionalInfo: null };
  return tenantScope((await tenants.save(SYSTEM, draft)).id);
}

async function newAlarmDraft(scope) {
  const { id } = await devices.save(scope, { name: 'A' });
  return { originator: { entityType: 'DEVICE', id }, type: 'Hot', severity: 'MINOR' };
}

test('the database itself refuses a second active alarm of one originator and type', async () => {
  const scope = await newScope();
  const draft = await newAlarmDraft(scope);
  const saves = await Promise.all([alarms.save(scope, draft), alarms.save(scope, draft)]);
  expect(saves.filter(({ old }) => old === null)).toHaveLength(1);
  const { alarm } = await alarms.save(scope, { ...draft, type: 'Cold' });
  await expect(
    database.query("UPDATE alarm SET type = 'Hot' WHERE id = $1", [alarm.id]),
  ).rejects.toMatchObject({ constraint: 'alarm_active' });
});

test('a replayed save does not raise a cleared alarm again', async () => {
  const scope = await newScope();
  const [draft, id] = [await newAlarmDraft(scope), deriveId('message', 'node')];
  const save = () =>
    database.transaction((transaction) => alarms.saveIn(transaction, scope, draft, id));
  await save();
  await alarms.clear(scope, id);
  await save();
  expect(await alarms.list(scope)).toMatchObject([{ id, cleared: true }]);
});

test('of many saves at once, each that is refused is named, and the rest are kept', async () => {
  const scope = await newScope();
  const old = await devices.save(scope, { name: 'old' }, { accessToken: 'taken' });
  const saves = Array.from({ length: 700 }, (_, n) => ({
    draft: { name: `d${n}`, type: `t${n % 3}` },
  }));
  saves[3].draft.name = 'd2';
  saves[300].draft.name = '';
  saves[301].options = { accessToken: 'taken' };
  saves[699].draft = { ...old, label: 'edited' };
  const results = await devices.saveMany(scope, saves);
  expect(
    results.flatMap((each, n) => (each instanceof Error ? `${n} ${each.message}` : [])),
  ).toEqual([
    '3 Device with such name already exists!',
    '300 Device name should be specified!',
    '301 Device credentials are already assigned to another device!',
  ]);
  expect(await devices.count(scope)).toBe(697);
  expect(await devices.get(scope, old.id)).toMatchObject({ label: 'edited', version: 2 });
});
