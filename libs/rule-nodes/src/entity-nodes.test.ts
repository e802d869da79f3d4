import {
  AdminSettings,
  AlarmService,
  AssetService,
  CustomerService,
  DeviceService,
  RelationService,
  systemScope,
  tenantScope,
  TenantService,
} from '@thornbill/entities';
import { OutboundGuard } from '@thornbill/outbound';
import { UsageCounter } from '@thornbill/queue';
import { readSettings, Settings, whenDone } from '@thornbill/runtime';
import { httpEndpoint } from '@thornbill/runtime/testing/servers';
import { TelemetryWriter } from '@thornbill/telemetry';
import { randomUUID } from 'node:crypto';
import { openStoredNodes } from './testing/stored-nodes.js';

let world;
beforeAll(async () => {
  world = await openStoredNodes();
}, 60_000);
afterAll(() => world.close());

const CHANGE = 'transform.TbChangeOriginatorNode';
const FENCE = 'geo.TbGpsGeofencingFilterNode';
const NOBODY = { entityType: 'ASSET', entityNamePattern: 'Nobody' };
const ofTenant = () => ({ originator: { entityType: 'TENANT', id: world.tenantId } });

// prettier-ignore
test.each([
  [CHANGE, { originatorSource: 'CUSTOMER' }, 'not assigned'],
  [CHANGE, { originatorSource: 'RELATED' }, 'No related entity'],
  [CHANGE, { originatorSource: 'ALARM_ORIGINATOR' }, 'gives no originator'],
  [CHANGE, { originatorSource: 'ENTITY', ...NOBODY }, 'No ASSET is named'],
  ['metadata.TbGetAttributesNode', { sharedAttributeNames: ['a'] }, 'shared_a'],
  ['metadata.TbGetDeviceAttrNode', {}, 'No related device'],
  ['metadata.TbGetRelatedAttributeNode', {}, 'No related entity'],
  ['metadata.TbGetCustomerAttributeNode', {}, 'not assigned'],
  ['metadata.TbGetCustomerDetailsNode', { detailsList: ['TITLE'] }, 'not assigned'],
  ['metadata.TbGetTelemetryNode', { latestTsKeyNames: ['a'], useMetadataIntervalPatterns: true, startIntervalPattern: '${no}', endIntervalPattern: '1' }, ''],
  ['action.TbAssignToCustomerNode', { customerNamePattern: 'Nobody' }, 'No CUSTOMER is named'],
  ['action.TbCreateRelationNode', NOBODY, 'No ASSET is named'],
  ['action.TbDeleteRelationNode', { ...NOBODY, deleteForSingleEntity: true }, 'No ASSET is named'],
  ['action.TbCreateAlarmNode', { dynamicSeverity: true, severity: '${no}' }, 'everity'],
  ['filter.TbCheckAlarmStatusNode', {}, 'names no alarm'],
  ['filter.TbAssetTypeSwitchNode', {}, ''],
  [FENCE, {}, 'no number "latitude"'],
  ['geo.TbGpsGeofencingActionNode', {}, 'no number "latitude"'],
  ['telemetry.TbMsgAttributesNode', {}, 'Unsupported message type'],
  ['rpc.TbSendRPCRequestNode', {}, 'Method is not present'],
  ['rpc.TbSendRPCReplyNode', {}, 'requestId is not present'],
  ['rest.TbSendRestApiCallReplyNode', {}, 'serviceId is not present'],
  ['delay.TbMsgDelayNode', { useMetadataPeriodInSecondsPatterns: true, periodInSecondsPattern: '${no}' }, 'not a number of seconds'],
])('%s with %j fails for a bare device', async (name, configuration, cause) => {
  expect(await (await world.node(name, configuration)).send()).toMatchObject({ label: 'Failure', error: expect.stringContaining(cause) });
});

test.each([
  'filter.TbDeviceTypeSwitchNode',
  'metadata.TbFetchDeviceCredentialsNode',
  'action.TbDeviceStateNode',
  'action.TbUnassignFromCustomerNode',
  'rpc.TbSendRPCRequestNode',
])('%s fails for a tenant', async (name) => {
  expect((await (await world.node(name)).send({ method: 'm', params: 1 }, ofTenant())).label).toBe(
    'Failure',
  );
});

test('what nodes create is created once, however often the message comes', async () => {
  const relating = await world.node('action.TbCreateRelationNode', {
    entityType: 'ASSET',
    entityNamePattern: '$[hall]',
    createEntityIfNotExists: true,
  });
  const assigning = await world.node('action.TbAssignToCustomerNode', {
    customerNamePattern: '$[hall]',
    createCustomerIfNotExists: true,
  });
  const input = relating.reading({ hall: 'Hall' });
  for (const node of [relating, assigning]) {
    const twice = await Promise.all([node.run(input), node.run(input)]);
    await node.restart();
    expect([...twice, await node.run(input)].map(({ label }) => label)).toEqual([
      'Success',
      'Success',
      'Success',
    ]);
  }
  const { scope, get } = world;
  const asset = {
    entityType: 'ASSET',
    id: (await get(AssetService).find(scope, { name: 'Hall' })).id,
  };
  const customer = {
    entityType: 'CUSTOMER',
    id: (await get(CustomerService).find(scope, { title: 'Hall' })).id,
  };
  expect(
    await get(RelationService).walk(scope, {
      root: input.originator,
      direction: 'FROM',
      maxLevel: 1,
      filters: [],
    }),
  ).toHaveLength(1);

  const changed = async (originatorSource, given = input) =>
    (await (await world.node(CHANGE, { originatorSource })).run(given)).originator;
  expect(await changed('RELATED')).toEqual(asset);
  expect(await changed('CUSTOMER')).toEqual(customer);
  expect(await changed('TENANT')).toEqual(ofTenant().originator);
  await (await world.node('action.TbCreateAlarmNode')).run(input);
  const { id } = await get(AlarmService).findActive(scope, input.originator, 'General Alarm');
  expect(
    await changed('ALARM_ORIGINATOR', { ...input, originator: { entityType: 'ALARM', id } }),
  ).toEqual(input.originator);
});

test("another tenant's device is neither found by its name nor read by its id", async () => {
  const other = await world
    .get(TenantService)
    .save(systemScope('test'), { title: 'Other', tenantProfileId: null });
  const { id, name } = await world
    .get(DeviceService)
    .save(tenantScope(other.id), { name: randomUUID() });
  await setAttribute({ tenantId: other.id, entityId: id }, 1);
  const foreign = { originator: { entityType: 'DEVICE', id } };
  for (const [type, configuration] of [
    [CHANGE, { originatorSource: 'ENTITY', entityType: 'DEVICE', entityNamePattern: name }],
    ['metadata.TbGetAttributesNode', { serverAttributeNames: ['a'] }],
    ['metadata.TbGetOriginatorFieldsNode', {}],
    ['metadata.TbFetchDeviceCredentialsNode', {}],
    ['action.TbCreateAlarmNode', {}],
  ]) {
    const { label, metadata } = await (await world.node(type, configuration)).send({}, foreign);
    expect([type, label, metadata]).toEqual([type, 'Failure', {}]);
  }
});

test("a text goes through the system's account, within the tenant's quota", async () => {
  const twilio = await httpEndpoint(() => [201, { num_segments: '2' }]);
  const settings = readSettings({
    THORNBILL_OUTBOUND_ALLOW: '127.0.0.1',
    THORNBILL_TWILIO_URL: twilio.url,
  });
  world.services.set(Settings, settings).set(OutboundGuard, new OutboundGuard(settings));
  try {
    const node = await world.node('sms.TbSendSmsNode', { numbersToTemplate: '+15550101' });
    expect((await node.send()).error).toContain('sms settings are missing');
    const account = {
      type: 'TWILIO',
      accountSid: 'AC1',
      accountToken: 't',
      numberFrom: '+15550100',
    };
    await world.get(AdminSettings).save({ kind: 'sysadmin' }, 'sms', account);
    expect((await node.send()).label).toBe('Success');
    expect(world.get(UsageCounter).of(world.tenantId).smsCount).toBe(2);
    node.tenant.disabledFeatures = ['sms'];
    expect((await node.send()).error).toContain('quota');
    expect(twilio.requests).toMatchObject([
      { headers: { authorization: `Basic ${btoa('AC1:t')}` } },
    ]);
  } finally {
    await twilio.close();
  }
});

test('filters and the type switch give their other labels', async () => {
  const labelOf = async (name, configuration, body) =>
    (await (await world.node(name, configuration)).send(body)).label;
  const alarming = await world.node('action.TbCreateAlarmNode');
  const alarm = JSON.parse((await alarming.send()).data);
  expect(
    await labelOf('filter.TbCheckAlarmStatusNode', { alarmStatusList: ['CLEARED_ACK'] }, alarm),
  ).toBe('False');
  expect(await labelOf('filter.TbMsgTypeFilterNode', { messageTypes: ['OTHER'] })).toBe('False');
  expect(await labelOf('filter.TbOriginatorTypeFilterNode')).toBe('True');
  const switching = await world.node('filter.TbMsgTypeSwitchNode');
  for (const [type, label] of [
    ['ALARM_CLEAR', 'Alarm Cleared'],
    ['RELATIONS_DELETED', 'All Relations Deleted'],
    ['ALARM_DELETE', 'Other'],
    ['constructor', 'Other'],
  ])
    expect((await switching.send({}, { type })).label).toBe(label);
});

function setAttribute(owner, receivedUs) {
  const values = new Map([['a', BigInt(receivedUs)]]);
  return whenDone((done) =>
    world
      .get(TelemetryWriter)
      .saveAttributes(
        { ...owner, entityType: 'DEVICE', scope: 'SERVER_SCOPE', receivedUs, values },
        done,
      ),
  );
}

test('enrichment sees each write of an attribute at once', async () => {
  const node = await world.node('metadata.TbGetAttributesNode', { serverAttributeNames: ['a'] });
  for (const value of [1, 2, 3]) {
    await Promise.all([node.send(), setAttribute(node.owner, value), node.send()]);
    for (const { metadata } of [await node.send(), await node.send()])
      expect(metadata).toEqual({ ss_a: String(value) });
  }
});

const RING = '[[[0,0],[0,6],[6,6],[6,0]],[[2,2],[2,4],[4,4],[4,2]]]';
const circle = (radiusUnit) =>
  JSON.stringify({ latitude: 0, longitude: 1, radius: 100, radiusUnit });

test.each([
  ['inside a ring', 1, { ss_perimeter: RING }, 'True'],
  ['on its edge', 6, { ss_perimeter: RING }, 'False'],
  ['in its hole', 3, { ss_perimeter: RING, longitude: '3' }, 'False'],
  ['111 km from the centre of 100 miles', 1, { ss_perimeter: circle('MILE') }, 'True'],
  ['111 km from the centre of 100 km', 1, { ss_perimeter: circle('KILOMETER') }, 'False'],
  ['without a fence', 1, {}, 'Failure'],
  ['with a broken fence', 1, { ss_perimeter: '[[0' }, 'Failure'],
])('a position %s', async (_, latitude, metadata, label) => {
  const node = await world.node(FENCE);
  expect((await node.send({ latitude }, { metadata: { longitude: '1', ...metadata } })).label).toBe(
    label,
  );
});
