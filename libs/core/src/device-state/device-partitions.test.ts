import { Database } from '@thornbill/database';
import { PartitionService } from '@thornbill/discovery';
import { DeviceService, systemScope, tenantScope, TenantService } from '@thornbill/entities';
import { openTestDomain } from '@thornbill/rules/testing';
import { DevicePartitions } from './device-partitions.js';

let context;
beforeAll(async () => {
  context = await openTestDomain([]);
}, 60_000);
afterAll(() => context.close());

test('each device is in the partition of its hash, also after their number has changed', async () => {
  const { get } = context;
  const tenant = await get(TenantService).save(systemScope('test'), { title: 'Fleet' });
  const { id } = await get(DeviceService).save(tenantScope(tenant.id), { name: 'first' });
  // More than a page for one partition.
  await get(Database).query(
    `INSERT INTO device (id, name, created_time, version, tenant_id, type, device_profile_id, device_data)
     SELECT gen_random_uuid(), 'copy ' || copy, 0, 1, tenant_id, type, device_profile_id, device_data
     FROM device, generate_series(1, 5200) AS copy WHERE id = $1`,
    [id],
  );
  await get(DeviceService).delete(tenantScope(tenant.id), id);
  const devices = await get(Database).query('SELECT id FROM device ORDER BY id');
  const ids = devices.map((device) => device.id);

  for (const count of [1, 3]) {
    const placement = new DevicePartitions(get(Database), get(PartitionService), {
      TB_QUEUE_CORE_PARTITIONS: count,
      TB_QUEUE_PARTITIONS_HASH_FUNCTION_NAME: 'murmur3_128',
    });
    for (let partition = 0; partition < count; partition++) {
      const found = [];
      for await (const page of placement.idsIn(partition)) found.push(...page);
      expect(found).toEqual(
        ids.filter((each) => get(PartitionService).partitionOf(each, count) === partition),
      );
    }
  }
}, 60_000);
