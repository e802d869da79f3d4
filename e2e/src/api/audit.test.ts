import { newTenant } from '../harness/index.js';
import { tbel, TRANSFORM } from '../harness/probes.js';
import { nodeType, SAVE_SERIES, saveNodes } from '../harness/rule-chains.js';

let tenant;
beforeAll(async () => {
  tenant = await newTenant();
});

const newest = async (user = tenant) =>
  (await user.get('/api/audit/logs?pageSize=1&page=0&sortProperty=createdTime&sortOrder=DESC'))
    .data[0];
const newChain = async (name) => (await tenant.post('/api/ruleChain', { name })).id;

test("a chain's entry has its nodes, links and settings, and secrets only by path", async () => {
  const id = await newChain('Audited');
  const saved = await saveNodes(
    tenant,
    id,
    {
      mail: ['mail.TbSendEmailNode', { password: 'hunter2-old', timeout: 1 }],
      odd: ['NoSuchNode', { key: 'hunter2-old', same: 'hunter2' }],
      gone: [SAVE_SERIES],
    },
    [
      ['mail', 'Success', 'odd'],
      ['mail', 'Failure', 'gone'],
    ],
  );
  expect(JSON.stringify(await newest())).not.toContain('hunter2');
  const [mail, odd] = saved.nodes;
  const added = { type: nodeType('flow.TbAckNode'), configuration: {} };
  await tenant.post('/api/ruleChain/metadata', {
    ...saved,
    nodes: [
      {
        ...mail,
        name: 'post',
        configuration: { ...mail.configuration, password: 'hunter2-new', timeout: 2 },
      },
      { ...odd, configuration: { key: 'hunter2-new', same: 'hunter2', more: 'hunter2' } },
      { ...added, name: 'new' },
    ],
  });
  expect(new Set((await newest()).actionData.changes)).toEqual(
    new Set([
      { path: ['nodes', 'post', 'name'], from: 'mail', to: 'post' },
      { path: ['nodes', 'post', 'configuration', 'password'] },
      { path: ['nodes', 'post', 'configuration', 'timeout'], from: 1, to: 2 },
      { path: ['nodes', 'odd', 'configuration', 'key'] },
      { path: ['nodes', 'odd', 'configuration', 'more'] },
      { path: ['nodes', 'new'], from: null, to: added },
      {
        path: ['nodes', 'gone'],
        from: expect.objectContaining({ type: nodeType(SAVE_SERIES) }),
        to: null,
      },
      { path: ['links', 'post → gone'], from: 'Failure', to: null },
      { path: ['links', 'post → new'], from: null, to: 'Failure' },
    ]),
  );
});

test('long values give way first, and differences that are dropped leave a mark', async () => {
  const id = await newChain('Large');
  const script = (letter) => ({ one: [TRANSFORM, tbel(`'${letter.repeat(40_000)}'`)] });
  await saveNodes(tenant, id, script('a'));
  await saveNodes(tenant, id, script('b'));
  expect((await newest()).actionData.changes).toEqual([
    { path: ['nodes', 'one', 'configuration', 'tbelScript'] },
  ]);
  const many = Array.from({ length: 300 }, (_, n) => [`${n}`.padEnd(250, '.'), ['NoSuchNode']]);
  await saveNodes(tenant, id, Object.fromEntries(many));
  expect((await newest()).actionData).toEqual({
    entity: expect.anything(),
    changesTruncated: true,
  });
});

test("a renamed output shows in the calling chain's entry", async () => {
  const [inner, outer] = [await newChain('Inner'), await newChain('Outer')];
  const saved = await saveNodes(tenant, inner, { hot: ['flow.TbRuleChainOutputNode'] });
  const call = ['flow.TbRuleChainInputNode', { ruleChainId: inner.id }];
  await saveNodes(tenant, outer, { call, save: [SAVE_SERIES] }, [['call', 'hot', 'save']]);
  await tenant.post('/api/ruleChain/metadata', {
    ...saved,
    nodes: [{ ...saved.nodes[0], name: 'warm' }],
  });
  const { data } = await tenant.get(
    `/api/audit/logs/entity/RULE_CHAIN/${outer.id}?pageSize=9&page=0`,
  );
  expect(data.map(({ actionData }) => actionData.changes)).toContainEqual([
    { path: ['links', 'call →'], from: 'hot', to: 'warm' },
  ]);
});

test("a failure names its entity, unless that is another tenant's", async () => {
  const id = await newChain('Named');
  const other = await newTenant();
  for (const [user, entityName] of [
    [tenant, 'Named'],
    [other, null],
  ]) {
    await expect(saveNodes(user, id, {})).rejects.toThrow();
    expect(await newest(user)).toMatchObject({ actionStatus: 'FAILURE', entityName });
  }
  const { entity } = await tenant.newDevice();
  const credentials = await tenant.get(`/api/device/${entity.id.id}/credentials`);
  await expect(
    tenant.post('/api/device/credentials', { ...credentials, version: 99 }),
  ).rejects.toThrow();
  expect(await newest()).toMatchObject({ actionStatus: 'FAILURE', entityName: entity.name });
});

test("an alarm's entry is filed under its originator, and says that it is an alarm's", async () => {
  const { entity } = await tenant.newDevice();
  const alarm = { originator: entity.id, type: 'Hot', severity: 'MAJOR' };
  const entry = { entityId: entity.id, entityName: 'Hot', actionData: { entityType: 'ALARM' } };
  await tenant.post('/api/alarm', alarm);
  expect(await newest()).toMatchObject({ ...entry, actionStatus: 'SUCCESS' });
  await expect(tenant.post('/api/alarm', { ...alarm, startTs: 2, endTs: 1 })).rejects.toThrow();
  expect(await newest()).toMatchObject({ ...entry, actionStatus: 'FAILURE' });
});
