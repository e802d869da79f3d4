import { randomUUID } from 'node:crypto';
import { eventually, newTenant, platform } from '../harness/index.js';
import { tbel, TRANSFORM } from '../harness/probes.js';
import {
  deadLetters,
  deviceOnChain,
  deviceWithChain,
  eventsOf,
  SAVE_SERIES,
  saveNodes,
  upload,
} from '../harness/rule-chains.js';

const CALL = 'flow.TbRuleChainInputNode';
const NO_INPUT = expect.stringContaining('The Input has no link');

let tenant;
beforeEach(async () => {
  tenant = await newTenant();
});

async function newChain(name, nodes, links = []) {
  const { id } = await tenant.post('/api/ruleChain', { name });
  return { id, ...(await saveNodes(tenant, id, nodes, links)) };
}
const read = ({ id }) => tenant.get(`/api/ruleChain/${id.id}/metadata`);
const problemsIn = ({ nodes }) => nodes.map(({ problem }) => problem);

test('problems show on save, read, list and import, and stay out of an export', async () => {
  const chain = await newChain('Broken', {
    tbel: [TRANSFORM, tbel('1 +')],
    js: [TRANSFORM, { scriptLang: 'JS', jsScript: 'var a;\nreturn a b;' }],
    call: [CALL, { ruleChainId: randomUUID() }],
    save: [SAVE_SERIES, { defaultTtl: 60 }],
    sound: [SAVE_SERIES],
  });
  const expected = [
    expect.stringContaining('does not compile: Line 1, column 4'),
    expect.stringContaining('does not compile: Line 2'),
    expect.stringContaining('is not found'),
    'The node runs, but ignores defaultTtl',
    undefined,
  ];
  expect([problemsIn(chain), problemsIn(await read(chain))]).toEqual([expected, expected]);

  const summaries = [expect.stringMatching(/^tbel: The script .* \(and 3 more\)$/), undefined];
  const { data } = await tenant.get(
    '/api/ruleChains?page=0&pageSize=9&sortProperty=name&sortOrder=ASC&includeProblems=true',
  );
  expect(data.map(({ problem }) => problem)).toEqual(summaries);
  const exported = await tenant.get('/api/ruleChains/export?limit=9');
  expect(JSON.stringify(exported)).not.toContain('"problem"');
  const results = await (await newTenant()).post('/api/ruleChains/import', exported);
  expect(results.map(({ problem }) => problem).sort()).toEqual(summaries);
});

test('a caller is listed though it has no link, and is marked once its chain is deleted', async () => {
  const inner = await newChain('Inner', { save: [SAVE_SERIES] });
  const outer = await newChain('Outer', { call: [CALL, { ruleChainId: inner.id.id }] });
  expect(problemsIn(outer)).toEqual([undefined]);
  const path = `/api/ruleChain/${inner.id.id}`;
  expect(await tenant.get(`${path}/callers`)).toMatchObject([{ ruleChainName: 'Outer' }]);
  expect(await tenant.get(`${path}/output/labels/usage`)).toEqual([]);
  await tenant.delete(path);
  expect(problemsIn(await read(outer))).toEqual([expect.stringContaining('is not found')]);
});

test('an Input needs a link, unless the chain only makes its own messages', async () => {
  const unlinked = async (nodes) => {
    const { id, problem, ...metadata } = await newChain('Chain', nodes);
    expect(problem).toBeUndefined();
    const body = { ...metadata, firstNodeIndex: null };
    return { id, ...(await tenant.post('/api/ruleChain/metadata', body)) };
  };
  expect((await unlinked({ save: [SAVE_SERIES] })).problem).toEqual(NO_INPUT);
  const maker = await unlinked({
    make: ['debug.TbMsgGeneratorNode', { ...tbel('{msg: {}}'), periodInSeconds: 86_400 }],
  });
  expect(maker.problem).toBeUndefined();
  await deviceOnChain(tenant, maker);
  expect((await read(maker)).problem).toEqual(NO_INPUT);
});

test('a profile says when no link of its chain leads to its alarm rules', async () => {
  const rules = { rules: ['profile.TbDeviceProfileNode'] };
  const { chain, profile } = await deviceWithChain(tenant, { save: [SAVE_SERIES], ...rules });
  expect(profile.problem).toBeUndefined();
  const hot = {
    key: { type: 'TIME_SERIES', key: 't' },
    valueType: 'NUMERIC',
    predicate: { type: 'NUMERIC', operation: 'GREATER', value: { defaultValue: 30 } },
  };
  const createRules = { MAJOR: { condition: { condition: [hot], spec: { type: 'SIMPLE' } } } };
  const saved = await tenant.post('/api/deviceProfile', {
    ...profile,
    profileData: { ...profile.profileData, alarms: [{ id: 'hot', alarmType: 'Hot', createRules }] },
  });
  const path = `/api/deviceProfile/${profile.id.id}`;
  expect(saved.problem).toContain(`"${chain.name}"`);
  expect(await tenant.get(path)).toEqual(saved);

  const inner = await newChain('Rules', rules);
  await saveNodes(tenant, chain.id, { call: [CALL, { ruleChainId: inner.id.id }] });
  expect((await tenant.get(path)).problem).toBeUndefined();
  const onRoot = await tenant.post('/api/deviceProfile', { ...saved, defaultRuleChainId: null });
  expect(onRoot.problem).toBeUndefined();
});

test("a chain that only saves readings keeps what it cannot store, but not the platform's notices", async () => {
  const debugSettings = { failuresEnabled: true };
  const chain = await newChain('Saves', { save: [SAVE_SERIES, {}, { debugSettings }] });
  const { profile } = await deviceOnChain(tenant, chain);
  const device = await tenant.newDevice({ deviceProfileId: profile.id });
  await upload(platform.httpUrl, device, { n: 1 });
  await eventually(async () =>
    expect(
      (await eventsOf(tenant, chain.nodes[0], 'DEBUG_RULE_NODE')).map(({ msgType }) => msgType),
    ).toEqual(expect.arrayContaining(['ENTITY_CREATED', 'ACTIVITY_EVENT'])),
  );
  await upload(platform.httpUrl, device, { model: 'x' }, 'attributes');
  await eventually(async () =>
    expect((await deadLetters(tenant)).map(({ message }) => message.type)).toEqual([
      'POST_ATTRIBUTES_REQUEST',
    ]),
  );
});

test("readings that a script has given a notice's type are still kept", async () => {
  const device = await deviceWithChain(
    tenant,
    { rename: [TRANSFORM, tbel("{msg: msg, msgType: 'CONNECT_EVENT'}")], save: [SAVE_SERIES] },
    [['rename', 'Success', 'save']],
  );
  await upload(platform.httpUrl, device, { n: 1 });
  await eventually(async () =>
    expect(await deadLetters(tenant)).toMatchObject([{ message: { data: '{"n":1}' } }]),
  );
});

test('a circle of calls is marked, unless a message can leave it', async () => {
  const [a, b] = [
    await newChain('A', { save: [SAVE_SERIES] }),
    await newChain('B', { save: [SAVE_SERIES] }),
  ];
  const callerOf = ({ id }, first, label) => [
    { first, call: [CALL, { ruleChainId: id.id }] },
    [['first', label, 'call']],
  ];
  const marked = async (ofA, ofB) => {
    await saveNodes(tenant, a.id, ...callerOf(b, ...ofA));
    await saveNodes(tenant, b.id, ...callerOf(a, ...ofB));
    return [await read(a), await read(b)].map(({ nodes }) => /circle/.test(nodes[1].problem));
  };
  const saves = [[SAVE_SERIES], 'Success'];
  const retypes = [[TRANSFORM, tbel("{msgType: 'DONE'}")], 'success'];
  const only = (label) => [['filter.TbMsgTypeSwitchNode'], label];
  expect(await marked(saves, retypes)).toEqual([true, true]);
  expect(await marked(only('Post telemetry'), saves)).toEqual([true, false]);
  expect(await marked(only('Post telemetry'), retypes)).toEqual([false, false]);
  expect(await marked(only('Post telemetry'), only('Other'))).toEqual([false, false]);
});

test('a link that is never taken, a missing queue and a missing originator are marked', async () => {
  const generator = (originatorId) => [
    'debug.TbMsgGeneratorNode',
    { ...tbel('{msg: {}}'), periodInSeconds: 86_400, originatorType: 'DEVICE', originatorId },
  ];
  const chain = await newChain(
    'Chain',
    {
      filter: ['filter.TbJsFilterNode', tbel('true')],
      custom: ['filter.TbJsSwitchNode', tbel("['warm']")],
      lost: ['flow.TbCheckpointNode', {}, { queueName: 'Nowhere' }],
      queued: ['flow.TbCheckpointNode', {}, { queueName: 'HighPriority' }],
      foreign: generator((await (await newTenant()).newDevice()).entity.id.id),
      own: generator((await tenant.newDevice()).entity.id.id),
    },
    [
      ['filter', 'Success', 'custom'],
      ['filter', 'TRUE', 'custom'],
      ['custom', 'warm', 'lost'],
      ['queued', 'failure', 'lost'],
    ],
  );
  expect(problemsIn(chain)).toEqual([
    expect.stringContaining('never gives "Success",'),
    undefined,
    expect.stringContaining('"Nowhere" does not exist'),
    undefined,
    expect.stringMatching(/^The originator DEVICE .* is not found/),
    undefined,
  ]);
});
