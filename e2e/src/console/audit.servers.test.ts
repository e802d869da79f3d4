import { SAVE_SERIES, saveNodes } from '../harness/rule-chains.js';
import { click, role, row, sees, useConsole } from './browser.js';

const site = useConsole('embedded');

test("the audit log calls an alarm an alarm, and shows a chain's changed nodes", async () => {
  const tenant = await site.newTenant();
  const { id: originator } = await tenant.post('/api/device', { name: 'Pump' });
  await tenant.post('/api/alarm', { originator, type: 'Hot', severity: 'MAJOR' });
  const { id } = await tenant.post('/api/ruleChain', { name: 'Cold store' });
  await saveNodes(tenant, id, { to_DB: [SAVE_SERIES], ack: ['flow.TbAckNode'] }, [
    ['to_DB', 'Success', 'ack'],
  ]);

  const page = await site.open(tenant, '/audit-log');
  await sees(page.locator('tr', { hasText: 'Hot' }), 'Alarm');
  await click(page, 'Updated');
  await sees(row(role(page, 'table', 'Changes'), 'Links › to_DB → ack'), 'Success');
});
