import { deviceOnChain, SAVE_SERIES, saveNodes } from '../harness/rule-chains.js';
import { click, field, fromMenu, role, row, save, sees, submit, useConsole } from './browser.js';

const site = useConsole('embedded');
const METADATA = '/api/ruleChain/metadata';

async function newChain(tenant, name, nodes, links = []) {
  const { id } = await tenant.post('/api/ruleChain', { name });
  return { id, ...(await saveNodes(tenant, id, nodes, links)) };
}
const nodeOn = (page, hasText) => page.locator('.rule-node').filter({ hasText });

test('chains of one name differ, a deletion names the callers, and what it breaks is marked', async () => {
  const tenant = await site.newTenant();
  const inner = await newChain(tenant, 'Twin', { save: [SAVE_SERIES] });
  const outer = await newChain(tenant, 'Twin', {
    call: ['flow.TbRuleChainInputNode', { ruleChainId: inner.id.id }],
  });
  const page = await site.open(tenant, `/rule-chains/${outer.id.id}`);
  await sees(page, `ID …${outer.id.id.slice(-6)}`);
  await click(page, 'Rule chains', 'link');
  const rowOf = ({ id }) => row(page, id.id.slice(-6));
  await rowOf(inner).getByRole('button').click();
  await click(page, 'Delete', 'menuitem');
  await submit(page, 'Delete Twin?', 'Delete', (dialog) => sees(dialog, 'It is called by “Twin”'));
  await sees(rowOf(outer), /call: The rule chain .* is not found/);

  await page.goBack();
  await click(page.getByRole('alert').filter({ hasText: 'is not found' }), 'call');
  await sees(role(page, 'complementary', 'Inspector'), 'is not found');
  expect(await role(page, 'button', 'Save').isDisabled()).toBe(true);
});

test('keys in a dialog spare the canvas, a save shows its problems, and a conflict has a way on', async () => {
  const tenant = await site.newTenant();
  const nodes = {
    first: [SAVE_SERIES],
    second: ['transform.TbTransformMsgNode', { jsScript: '1 +' }],
  };
  const { id } = await newChain(tenant, 'Chain', nodes);
  const page = await site.open(tenant, `/rule-chains/${id.id}`);
  await sees(page, 'The script does not compile');
  await nodeOn(page, 'first').click();
  await fromMenu(page, 'Rule chain actions', 'Rename');
  await submit(page, 'Rename Chain', 'Cancel', (dialog) =>
    role(dialog, 'button', 'Cancel').press('Backspace', { delay: 50 }),
  );
  expect(await page.locator('.rule-node').count()).toBe(2);

  await nodeOn(page, 'first').click();
  await page.keyboard.press('Backspace', { delay: 50 });
  await nodeOn(page, 'first').waitFor({ state: 'detached' });
  await save(page, METADATA);
  await sees(page, 'The Input has no link');

  const stored = async () => (await tenant.get(`/api/ruleChain/${id.id}/metadata`)).nodes;
  const clash = async (mine, theirs) => {
    await page.locator('.rule-node').click();
    await field(page, 'Name').fill(mine);
    await saveNodes(tenant, id, { [theirs]: [SAVE_SERIES] });
    await click(page, 'Save');
  };
  await clash('mine', 'theirs');
  await click(page, 'Save my changes');
  await page.getByText('Unsaved changes').waitFor({ state: 'detached' });
  expect(await stored()).toMatchObject([{ name: 'mine' }]);
  await clash('dropped', 'theirs');
  await click(page, 'Discard mine');
  await nodeOn(page, 'theirs').click();

  await field(page, 'Name').fill('typed');
  await field(page, 'Default TTL').fill('1.5.2');
  await click(page, 'Save');
  expect(await field(page, 'Default TTL').evaluate((input) => input.matches(':focus'))).toBe(true);
  expect(await stored()).toMatchObject([{ name: 'theirs' }]);
});

test('a profile says that its alarm rules never run, and the mail settings where links lead', async () => {
  const tenant = await site.newTenant();
  const { profile } = await deviceOnChain(
    tenant,
    await newChain(tenant, 'Saves', { save: [SAVE_SERIES] }),
  );
  const open = {
    key: { type: 'TIME_SERIES', key: 'open' },
    valueType: 'BOOLEAN',
    predicate: { type: 'BOOLEAN', operation: 'EQUAL', value: { defaultValue: true } },
  };
  const createRules = { MAJOR: { condition: { condition: [open], spec: { type: 'SIMPLE' } } } };
  await tenant.post('/api/deviceProfile', {
    ...profile,
    profileData: { ...profile.profileData, alarms: [{ id: 'a', alarmType: 'Open', createRules }] },
  });
  await sees(
    await site.open(tenant, `/device-profiles/${profile.id.id}`),
    'The alarm rules never run',
  );
  await sees(await site.open(site.system, '/settings'), 'Set THORNBILL_PUBLIC_URL');
});

test('a used link gives a browser a page, and a program its 409', async () => {
  const tenant = await site.newTenant();
  const { id } = await tenant.post('/api/user?sendActivationMail=false', {
    email: `new-${tenant.email}`,
    authority: 'TENANT_ADMIN',
  });
  const page = await site.open();
  for (const [info, advice] of [
    ['activationLinkInfo', 'ask your administrator'],
    ['passwordResetLinkInfo', 'We can mail you another'],
  ]) {
    const link = new URL((await tenant.get(`/api/user/${id.id}/${info}`)).value);
    const body = { ...Object.fromEntries(link.searchParams), password: `long enough ${info}` };
    await tenant.post(link.pathname, body);
    await page.goto(link.href);
    await sees(page, 'This link no longer works');
    await sees(page, advice);
    expect((await fetch(link, { headers: { accept: 'text/html, */*' } })).status).toBe(409);
  }
});
