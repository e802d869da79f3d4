import { KeyClient, newUser } from '../harness/users.js';
import {
  choose,
  click,
  downloaded,
  fill,
  fromMenu,
  giveFile,
  role,
  row,
  sees,
  submit,
  useConsole,
} from './browser.js';
import { accountJourneys } from './account-journeys.js';
import { signOnSetup } from './sign-on-journeys.js';

const site = useConsole('embedded', { THORNBILL_OUTBOUND_ALLOW: 'localhost' });

test('a CSV import is previewed, and its failed rows are mended and imported', async () => {
  const tenant = await site.newTenant();
  await tenant.post('/api/device', { name: 'Pump' });
  const lines = [
    'Meters, spring;;;',
    '',
    'Notes;Device name;Token;Height;Model',
    '"two\r\nlines";Pump;taken;21,5;1.9',
    'x;Short',
    ...Array.from({ length: 510 }, (_, index) => `x;Meter ${index};;1`),
    'x;=Twin;taken;1.250;2.5',
  ];
  const page = await site.open(tenant, '/devices/import');
  const file = Buffer.from(`\uFEFF${lines.join('\r\n')}`, 'utf16le');
  await giveFile(page, 'Choose a file', 'meters.csv', file);
  await choose(page, 'Notes becomes', 'Leave out');
  await fill(page, { 'Key of Height': 'height' });
  await choose(page, 'Model holds', 'Text');
  await sees(row(role(page, 'table', 'Preview'), 'Pump'), 'height: 21.5 · Model: "1.9"');
  await sees(page, '511 to create, 1 to update, 1 would fail');
  await click(page, 'Import 513 rows');
  await sees(page, '511 created, 1 updated, 1 failed');
  await sees(row(page, '517'), /credentials/);

  const failed = await downloaded(page, () => click(page, 'Download all'));
  await click(page, 'Import another file');
  await giveFile(page, 'Choose a file', 'failed rows.csv', failed.replace('taken', 'free'));
  await click(page, 'Import 1 row');
  await sees(page, '1 created, 0 updated, 0 failed');
  const { id } = await tenant.get('/api/tenant/devices?deviceName=%3DTwin');
  const { height, Model, Notes } = await tenant.attributes(id.id, 'SERVER_SCOPE');
  expect([height, Model, Notes]).toEqual([1250, '2.5', undefined]);
});

test("an administrator sees who is disabled, revokes another's key, and reads what changed", async () => {
  const tenant = await site.newTenant();
  const other = await newUser(tenant, { firstName: 'Jo' });
  const draft = { userId: other.user.id, description: 'Nightly', enabled: true };
  const { value } = await other.post('/api/apiKey', draft);
  await tenant.post('/api/user', { ...other.user, lastName: 'Ames' });

  const page = await site.open(tenant, '/users');
  await click(page, /^Jo Ames/);
  await sees(page, 'Nightly');
  await fromMenu(row(page, 'Nightly'), 'Actions', 'Delete');
  await submit(page, 'Delete Nightly?', 'Delete');
  await sees(page, 'No API keys');
  expect((await new KeyClient(tenant.url, value).request('GET', '/api/auth/user')).status).toBe(
    401,
  );
  await click(page, 'Disable');
  await sees(page.locator('tr', { hasText: 'Jo Ames' }), 'Disabled');

  await page.goto('/audit-log');
  await click(page, 'Updated');
  await sees(row(role(page, 'table', 'Changes'), 'Last name'), 'Ames');
});

signOnSetup(site);
accountJourneys(site);
