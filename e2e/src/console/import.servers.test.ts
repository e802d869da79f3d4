import { click, fill, giveFile, role, sees, useConsole } from './browser.js';

const site = useConsole('embedded');

test('an interrupted import continues from the part that failed', async () => {
  const tenant = await site.newTenant();
  const page = await site.open(tenant, '/devices/import');
  const offsets = [];
  await page.route('**/bulk_import/part', (route) =>
    offsets.push(route.request().postDataJSON().offset) === 2 ? route.abort() : route.continue(),
  );
  const rows = Array.from({ length: 502 }, (_, at) => `Meter ${at},1`);
  await giveFile(page, 'Choose a file', 'meters.csv', ['name,floor', ',2', ...rows].join('\n'));
  await click(page, /^Also write attributes/, 'switch');
  await click(page, 'Import 503 rows');
  await sees(page, 'The server cannot be reached');
  await sees(page, '499 created, 0 updated, 1 failed');
  // The server got as far as making this device.
  const { id } = await tenant.post('/api/device', { name: 'Meter 501' });
  await click(page, 'Continue');
  await sees(page, 'Import finished');
  await sees(page, '502 created, 0 updated, 1 failed');
  expect(offsets).toEqual([0, 500, 500]);
  expect(await tenant.attributes(id.id, 'SERVER_SCOPE')).toMatchObject({ floor: 1 });
});

test('a name with a no-break space after it is the name without', async () => {
  const tenant = await site.newTenant();
  await tenant.post('/api/device', { name: 'Pump' });
  const page = await site.open(tenant, '/devices');
  await click(page, 'Add device');
  const dialog = role(page, 'dialog', 'Add device');
  await fill(dialog, { Name: 'Pump\u00A0' });
  await click(dialog, 'Add device');
  await sees(dialog, /already exists/);
});
