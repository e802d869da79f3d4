// Holds what every feature declares against the database, so that an omission fails here.
import {
  AlarmService,
  AssetService,
  CustomerService,
  DeviceService,
  DeviceTransfer,
  NO_CONTACT,
  systemScope,
  TableCleaner,
  tableNameOf,
  tenantScope,
  TenantService,
} from '@thornbill/entities';
import { randomUUID } from 'node:crypto';
import { FEATURES } from './index.js';
import { openTestDomain } from './testing/test-domain.js';

const SYSTEM = systemScope('test');
const KINDS = FEATURES.flatMap(({ kinds }) => kinds);
const TABLES = [...KINDS, ...FEATURES.flatMap(({ tables }) => tables)];
/** Those of the libraries `database`, `telemetry` and `entity-state`, which are not features. */
// prettier-ignore
const OTHER_TABLES = new RegExp(`^(${[
  'schema_migration', 'database_format', 'ownership_epoch', 'outbox', 'queue_(journal|offset)', 'service_heartbeat',
  'ts_.*', 'attribute', 'platform_clock', 'entity_state', 'replay_.*', 'held_message',
].join('|')})$`);
const MAY_NAME_A_DEVICE = /^(.*_)?(device|entity|originator|sender|from|to)_id$/;

let database, get, close, columnsOf;

beforeAll(async () => {
  ({ database, get, close } = await openTestDomain());
  const tables = await database.query(
    `SELECT table_name, array_agg(column_name::text) AS columns
     FROM information_schema.columns JOIN pg_tables ON (schemaname, tablename) = (table_schema, table_name)
     WHERE table_schema = 'public' GROUP BY 1`,
  );
  columnsOf = new Map(tables.map(({ table_name, columns }) => [table_name, columns]));
}, 60_000);
afterAll(() => close());

const namesOf = (isChosen) => TABLES.filter(isChosen).map(tableNameOf);
const lacks = (table, ...columns) =>
  columns.some((column) => !columnsOf.get(tableNameOf(table)).includes(column));
const countIn = async (table, column, id) =>
  (await database.query(`SELECT FROM ${table} WHERE ${column} = $1`, [id])).length;

async function newScope() {
  const { id } = await get(TenantService).save(SYSTEM, { ...NO_CONTACT, title: 'A' });
  return {
    ...tenantScope(id),
    user: { id: randomUUID(), email: 'a', firstName: null, lastName: null },
  };
}

function addEvent(tenantId, entityId) {
  return database.query(
    `INSERT INTO event VALUES (gen_random_uuid(), $1, $2, 1, NULL, 'ERROR', '{}')`,
    [tenantId, entityId],
  );
}

describe('tables', () => {
  test('each is declared, by one feature', () => {
    const stored = [...columnsOf.keys()].filter((name) => !OTHER_TABLES.test(name));
    expect(TABLES.map(tableNameOf).sort()).toEqual(stored.sort());
  });

  test("each that relies on foreign keys has them, all the way to the tenant's row", async () => {
    const rows = await database.query(
      `WITH RECURSIVE reached (id) AS (
         SELECT 'tenant'::regclass::oid
         UNION SELECT conrelid FROM pg_constraint JOIN reached ON confrelid = id WHERE confdeltype = 'c'
       ) SELECT id::regclass::text AS name FROM reached`,
    );
    const relying = namesOf(({ deletion }) => deletion === 'cascade' || deletion === 'slices');
    expect(relying.filter((name) => !rows.some((row) => row.name === name))).toEqual([]);
  });

  test('each has the columns that its rows are deleted by', () => {
    const needed = { slices: ['tenant_id'], purge: ['tenant_id', 'entity_id'] };
    expect(namesOf((table) => lacks(table, ...(needed[table.deletion] ?? [])))).toEqual([]);
    expect(
      namesOf((table) => table.onTransfer?.deleteBy && lacks(table, table.onTransfer.deleteBy)),
    ).toEqual([]);
  });

  test('each that can name a device says what its transfer does', () => {
    const mayNameDevice = (table) =>
      Object.values(table.references ?? {}).includes('DEVICE') ||
      columnsOf.get(tableNameOf(table)).some((column) => MAY_NAME_A_DEVICE.test(column));
    expect(namesOf((table) => mayNameDevice(table) && table.onTransfer === undefined)).toEqual([]);
  });
});

describe.each(KINDS.map((kind) => [kind.type, kind]))('the kind %s', (_, kind) => {
  const properties = Object.keys(kind.table.options.columns);

  test('names only what its table has', () => {
    const {
      nameProperty,
      profileProperty = [],
      queryFields,
      searched,
      shortTexts = [],
      unlisted = [],
    } = kind;
    const named = [
      nameProperty,
      profileProperty,
      queryFields,
      searched,
      shortTexts,
      unlisted,
    ].flat();
    expect(properties).toEqual(expect.arrayContaining([...named, ...Object.keys(kind.references)]));
    expect(lacks(kind, ...Object.values(kind.table.options.columns).map(({ name }) => name))).toBe(
      false,
    );
    expect(['assigned', 'fixed'].includes(kind.customer)).toBe(properties.includes('customerId'));
  });

  test.each(['access', 'infoAccess'].filter((rule) => kind[rule]))(
    '%s keeps out other tenants and customers',
    (rule) => {
      const { permits, listable } = kind[rule];
      const row = { id: 'a', tenantId: 'a', customerId: 'a', customerIds: ['a'] };
      const strangers = [tenantScope('b'), { kind: 'customer', tenantId: 'b', customerId: 'a' }];
      if (kind.customer !== 'none')
        strangers.push({ kind: 'customer', tenantId: 'a', customerId: 'b' });
      for (const scope of strangers) {
        const operations = ['read', 'create', 'update', 'delete', 'writeData'];
        expect(operations.filter((operation) => permits(scope, operation, row))).toEqual([]);
        const matchesRow = (where) =>
          Object.entries(where).every(([key, value]) => row[key] === value);
        expect(listable(scope).filter(matchesRow)).toEqual([]);
      }
    },
  );
});

test("a tenant's deletion that was cut short is finished, and leaves no row behind", async () => {
  const scope = await newScope();
  const { id } = await get(DeviceService).save(scope, { name: 'A' });
  await get(AlarmService).save(scope, {
    originator: { entityType: 'DEVICE', id },
    type: 'Hot',
    severity: 'MINOR',
  });
  await addEvent(scope.tenantId, id);
  await database.query('UPDATE tenant SET deleting_since = 1 WHERE id = $1', [scope.tenantId]);
  await get(TenantService).finishDeletions(SYSTEM, Date.now());
  await get(TableCleaner).purgeTenant(scope.tenantId);
  const tables = [...columnsOf].filter(([, columns]) => columns.includes('tenant_id'));
  expect(tables.length).toBeGreaterThan(10);
  for (const [table] of tables)
    expect([table, await countIn(table, 'tenant_id', scope.tenantId)]).toEqual([table, 0]);
});

test("a customer's deletion unassigns what was assigned to it", async () => {
  const scope = await newScope();
  const { id: customerId } = await get(CustomerService).save(scope, { title: 'A' });
  const { id } = await get(AssetService).save(scope, { name: 'A', customerId });
  await get(CustomerService).delete(scope, customerId);
  expect(await get(AssetService).get(scope, id)).toMatchObject({ customerId: null, version: 2 });
});

test('a transferred device leaves behind its customer, its claim and its events', async () => {
  const [giver, taker] = [await newScope(), await newScope()];
  const { id: customerId } = await get(CustomerService).save(giver, { title: 'A' });
  const { id } = await get(DeviceService).save(giver, { name: 'A', customerId });
  await addEvent(giver.tenantId, id);
  await database.query(`INSERT INTO device_claim VALUES ($1, 'hash', 1)`, [id]);
  await get(DeviceTransfer).toTenant(giver, id, taker.tenantId);
  expect(await get(DeviceService).get(taker, id)).toMatchObject({ customerId: null });
  expect(await countIn('event', 'entity_id', id)).toBe(0);
  expect(await countIn('device_claim', 'device_id', id)).toBe(0);
  expect(await countIn('device_credentials', 'device_id', id)).toBe(1);
});
