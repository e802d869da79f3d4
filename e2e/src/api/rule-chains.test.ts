import { randomUUID } from 'node:crypto';
import { newTenant } from '../harness/index.js';
import { ALL, send } from './calls.js';

let tenant, chain;
beforeAll(async () => {
  tenant = await newTenant();
}, 60_000);
beforeEach(async () => {
  chain = await tenant.post('/api/ruleChain', { name: 'Chain' });
});

const node = (name, extra = {}) => ({
  type: 'com.example.UnknownNode',
  name,
  configuration: { name },
  ...extra,
});
const link = (fromIndex, toIndex, type = 'Success') => ({ fromIndex, toIndex, type });
const save = (metadata) =>
  send(tenant, 'POST', '/api/ruleChain/metadata', { ruleChainId: chain.id, ...metadata });

test('saving keeps nodes with an id, makes those without, and deletes the rest', async () => {
  const { body: first } = await save({
    firstNodeIndex: 1,
    nodes: [node('a'), node('b')],
    connections: [link(1, 0), link(1, 0)],
  });
  expect(first).toMatchObject({ version: 2, firstNodeIndex: 1, connections: [link(1, 0)] });
  expect(await tenant.get(`/api/ruleChain/${chain.id.id}/metadata`)).toEqual(first);
  expect((await tenant.get(`/api/ruleChain/${chain.id.id}`)).firstRuleNodeId).toEqual(
    first.nodes[1].id,
  );

  const { body: second } = await save({
    version: 2,
    nodes: [node('c'), { ...first.nodes[1], name: 'B' }],
  });
  expect(second).toMatchObject({
    firstNodeIndex: null,
    connections: null,
    nodes: [{ name: 'c' }, { name: 'B', id: first.nodes[1].id }],
  });
  expect((await save(first)).status).toBe(409);
});

test.each([
  ['a self-link', { connections: [link(0, 0)] }],
  ['a cycle', { connections: [link(0, 1), link(1, 2), link(2, 1, 'Failure')] }],
  ['a link to nowhere', { connections: [link(0, 3)] }],
  ['a missing first node', { firstNodeIndex: 3 }],
])('%s is refused, and nothing changes', async (_, fault) => {
  expect((await save({ nodes: ['a', 'b', 'c'].map((name) => node(name)), ...fault })).status).toBe(
    400,
  );
  expect(await tenant.get(`/api/ruleChain/${chain.id.id}/metadata`)).toMatchObject({
    version: 1,
    nodes: [],
  });
});

test("a node id from another tenant's chain does not take that node", async () => {
  const other = await newTenant();
  const [root] = (await other.get(`/api/ruleChains?${ALL}`)).data;
  const before = await other.get(`/api/ruleChain/${root.id.id}/metadata`);
  const { body } = await save({ nodes: [node('thief', { id: before.nodes[0].id })] });
  expect(body.nodes[0].id).not.toEqual(before.nodes[0].id);
  expect(await other.get(`/api/ruleChain/${root.id.id}/metadata`)).toEqual(before);
});

test('old exports are read: links to other chains, and debugMode', async () => {
  const target = await tenant.post('/api/ruleChain', { name: 'Target' });
  const { body } = await save({
    nodes: [node('a', { debugMode: true })],
    ruleChainConnections: [target.id, { id: randomUUID() }].map((targetRuleChainId) => ({
      fromIndex: 0,
      targetRuleChainId,
      type: 'True',
    })),
  });
  expect(body).toMatchObject({
    nodes: [
      { debugSettings: { failuresEnabled: true, allEnabled: false } },
      { name: 'Target', configuration: { ruleChainId: target.id.id } },
      { name: 'Rule Chain Input' },
    ],
    connections: [link(0, 1, 'True'), link(0, 2, 'True')],
  });
  expect(body.nodes[0].debugSettings.allEnabledUntil).toBeGreaterThan(Date.now());
});

test('there is always exactly one root', async () => {
  const roots = async () =>
    (await tenant.get(`/api/ruleChains?${ALL}`)).data.filter(({ root }) => root);
  const remove = async ({ id }) => (await send(tenant, 'DELETE', `/api/ruleChain/${id.id}`)).status;
  const [former] = await roots();
  expect(
    (await send(tenant, 'POST', '/api/ruleChain', { name: 'Second', root: true })).status,
  ).toBe(400);
  const edge = await tenant.post('/api/ruleChain', { name: 'Edge', type: 'EDGE' });
  expect((await send(tenant, 'POST', `/api/ruleChain/${edge.id.id}/root`)).status).toBe(400);
  expect(await remove(former)).toBe(400);

  const root = await tenant.post(`/api/ruleChain/${chain.id.id}/root`, {});
  await tenant.post('/api/ruleChain', { ...root, root: false });
  expect(await roots()).toMatchObject([{ id: chain.id }]);
  expect(await remove(former)).toBe(200);
});

test('a chain at the limits is saved whole, and one past them is refused', async () => {
  const nodes = Array.from({ length: 2000 }, (_, at) => node(`n${at}`));
  const connections = Array.from({ length: 10_000 }, (_, at) =>
    link(at % 1999, (at % 1999) + 1, `label ${at}`),
  );
  const { body } = await save({ nodes, connections });
  expect([body.nodes?.length, body.connections?.length]).toEqual([2000, 10_000]);
  expect((await save({ nodes: [...nodes, node('more')] })).status).toBe(400);
});

test('an export leaves secrets out unless asked, and an import keeps or asks for them', async () => {
  const [owner, other] = [await newTenant(), await newTenant()];
  const { id } = await owner.post('/api/ruleChain', { name: 'Out' });
  const call = node('call', {
    type: 'org.thingsboard.rule.engine.rest.TbRestApiCallNode',
    configuration: {
      restEndpointUrlPattern: 'https://example.com/in?key=hunter2',
      requestMethod: 'POST',
      headers: { Authorization: 'hunter2' },
    },
  });
  const nodes = [call, node('odd', { configuration: { any: 'hunter2' } })];
  await owner.post('/api/ruleChain/metadata', { ruleChainId: id, nodes });
  const bare = await owner.get('/api/ruleChains/export?limit=9');
  const single = await owner.get(`/api/ruleChain/${id.id}/metadata?includeSecrets=false`);
  expect(JSON.stringify([bare, single])).not.toContain('hunter2');

  const imported = async (client, bundle) => {
    const results = await client.post('/api/ruleChains/import?overwrite=true', bundle);
    const { ruleChainId } = results.find(({ ruleChainName }) => ruleChainName === 'Out');
    return (await client.get(`/api/ruleChain/${ruleChainId.id}/metadata`)).nodes;
  };
  expect(await imported(owner, bare)).toMatchObject(nodes);
  expect((await imported(other, bare))[0].problem).toBe(
    'The node needs a secret: enter restEndpointUrlPattern, headers.Authorization',
  );
  const whole = await owner.get('/api/ruleChains/export?limit=9&includeSecrets=true');
  expect(await imported(other, whole)).toMatchObject(nodes);
});
