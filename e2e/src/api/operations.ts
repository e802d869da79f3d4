import { newPackage, persistentCall } from '../harness/device-clients.js';
import { alarmRule, fieldBody, latest, simple, when } from '../harness/fields.js';
import { eventually, newTenant, sysadmin } from '../harness/index.js';
import { answerRestCalls } from '../harness/rule-chains.js';
import { anonymous } from './calls.js';
import { customerSamples } from './customer-samples.js';
import { notificationSamples } from './notification-samples.js';
import { resourceSamples } from './resource-samples.js';
import { signInSamples } from './sign-in-samples.js';

/** For generated input: all but those that would change how everybody logs in, or call a made-up server or Slack. */
export async function operationsOf() {
  return (await allOperations()).filter(
    ({ name }) =>
      !/^POST \/api\/(admin\/|2fa\/settings|oauth2\/client|notification\/(settings$|test))|\/slack\//.test(
        name,
      ),
  );
}

/** Every operation of the OpenAPI document. */
export async function allOperations() {
  const { paths } = await anonymous.get('/v3/api-docs');
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      name: `${method.toUpperCase()} ${path}`,
      method: method.toUpperCase(),
      path,
      access: operation['x-access'],
      isForReaders: operation['x-for-readers'] ?? method === 'get',
      isForOperators: operation['x-for-operators'] === true,
      parameters: operation.parameters ?? [],
      hasBody: operation.requestBody !== undefined,
    })),
  );
}

/** The operation's URL, with each parameter that has a value. */
export function urlOf({ name, path, parameters }, values) {
  if (path === '/api/calculatedFields/names') values = { ...values, type: 'SIMPLE' };
  if (path.endsWith('/slack/conversations')) values = { ...values, type: 'DIRECT' };
  if (path === '/api/notification/targets' && values.ids)
    values = { ...values, ids: values.notificationTargetId };
  const query = parameters
    .filter((parameter) => parameter.in === 'query' && values[parameter.name] !== undefined)
    .map((parameter) => `${parameter.name}=${encodeURIComponent(values[parameter.name])}`);
  // In a query, a device's name picks another operation. In a path, it is always needed.
  const filled = path.replace('{deviceName}', 'Unclaimed').replace(/\{(\w+)\}/g, (_, parameter) => {
    if (values[parameter] === undefined) throw new Error(`No value for ${parameter} in ${name}`);
    return encodeURIComponent(values[parameter]);
  });
  return `${filled}?${query.join('&')}`;
}

/** A tenant with one of everything, and valid parameters and bodies that refer to it. */
export async function furnishedTenant() {
  const queueConfiguration = [
    {
      name: 'Main',
      topic: 'own',
      pollInterval: 25,
      partitions: 1,
      packProcessingTimeout: 5000,
      submitStrategy: { type: 'BURST' },
      processingStrategy: { type: 'SKIP_ALL_FAILURES' },
    },
  ];
  const tenantProfile = await sysadmin.post('/api/tenantProfile', {
    name: crypto.randomUUID(),
    isolatedTbRuleEngine: true,
    profileData: { configuration: { type: 'DEFAULT' }, queueConfiguration },
  });
  const tenant = await newTenant({ tenantProfileId: tenantProfile.id });
  const user = await tenant.post('/api/user', {
    email: `new-${tenant.email}`,
    authority: 'TENANT_ADMIN',
  });
  const chain = await tenant.post('/api/ruleChain', { name: 'Chain' });
  await answerRestCalls(tenant);
  const customer = await tenant.post('/api/customer', { title: 'Customer' });
  const device = await tenant.post('/api/device', {
    name: 'Device',
    type: 'Profile',
    additionalInfo: { gateway: true },
    customerId: customer.id,
  });
  const samples = await customerSamples(tenant, customer, device, user);
  const notifying = await notificationSamples(tenant, customer, device, user);
  const library = await resourceSamples(tenant, samples.ids.dashboardId);
  const signingIn = await signInSamples(tenant);
  const deviceId = device.id.id;
  const deviceProfileId = device.deviceProfileId.id;
  const profile = await tenant.get(`/api/deviceProfile/${deviceProfileId}`);
  const credentials = await tenant.get(`/api/device/${deviceId}/credentials`);
  const otaPackage = await newPackage(tenant, profile.id, Buffer.from('image'));
  const field = await tenant.post(
    '/api/calculatedField',
    fieldBody(device.id, simple({ n: latest('n') }, 'n')),
  );
  const rule = await tenant.post('/api/alarm/rule', fieldBody(device.id, alarmRule(when('false'))));
  const range = { startTs: 0, endTs: 1 };
  const backfillPath = `/api/calculatedField/${field.id.id}/backfill`;
  await tenant.post(backfillPath, range);
  await eventually(
    async () => expect((await tenant.get(backfillPath)).status).toBe('COMPLETED'),
    60_000,
  );
  const ids = {
    ...samples.ids,
    ...library.ids,
    ...notifying.ids,
    ...signingIn.ids,
    calculatedFieldId: field.id.id,
    alarmRuleId: rule.id.id,
    otaPackageId: otaPackage.id.id,
    rpcId: await persistentCall(tenant, { id: deviceId }, { timeout: 86_400_000 }),
    tenantId: tenant.tenantId,
    tenantProfileId: tenantProfile.id.id,
    userId: user.id.id,
    deviceId,
    entityId: deviceId,
    deviceProfileId,
    ruleChainId: chain.id.id,
    ruleNodeId: (await tenant.get('/api/ruleChains?pageSize=1&page=0&textSearch=Root')).data[0]
      .firstRuleNodeId.id,
    queueId: (await tenant.get('/api/queues/name/Main')).id.id,
    queueStatsId: await eventually(
      async () => (await tenant.get('/api/queueStats?pageSize=1&page=0')).data[0].id.id,
      60_000,
    ),
  };
  const idLists = {
    ...samples.idLists,
    ...library.idLists,
    ...signingIn.idLists,
    tenantIds: ids.tenantId,
    ids: ids.tenantProfileId,
    deviceIds: deviceId,
    deviceProfileIds: deviceProfileId,
    ruleChainIds: ids.ruleChainId,
    queueStatsIds: ids.queueStatsId,
  };
  const others = {
    ...samples.others,
    ...library.others,
    ...notifying.others,
    ...signingIn.others,
    entityType: 'DEVICE',
    scope: 'SERVER_SCOPE',
    eventType: 'ERROR',
    clazz: 'org.thingsboard.rule.engine.flow.TbAckNode',
    componentType: 'FLOW',
    componentTypes: 'FLOW',
    limit: 10,
    ignored: 'ANY',
    ttl: 0,
    timeout: 1,
    timeseries: true,
    attributes: true,
    queueName: 'Main',
    otaPackageType: 'FIRMWARE',
    protocol: 'mqtts',
    keys: 'x',
    startTs: 0,
    endTs: 1,
    page: 0,
    pageSize: 100,
  };
  const bodies = {
    ...samples.bodies,
    ...library.bodies,
    ...notifying.bodies,
    ...signingIn.bodies,
    '/api/tenant': [await tenant.get(`/api/tenant/${tenant.tenantId}`)],
    '/api/tenantProfile': [tenantProfile],
    '/api/user': [user],
    '/api/device': [device, { name: 'New', deviceProfileId: profile.id }],
    '/api/device-with-credentials': [{ device, credentials }],
    '/api/device/credentials': [credentials],
    '/api/deviceProfile': [profile, { ...profile, id: null, defaultRuleChainId: chain.id }],
    '/api/otaPackage': [otaPackage],
    '/api/customer/device/{deviceName}/claim': [{ secretKey: 'key' }],
    '/api/calculatedField': [field],
    '/api/alarm/rule': [rule],
    '/api/calculatedField/{calculatedFieldId}/backfill': [range],
    '/api/ruleChain': [chain],
    '/api/ruleChain/metadata': [
      {
        ruleChainId: chain.id,
        firstNodeIndex: 0,
        nodes: [{ type: 'a', name: 'a' }],
        connections: [],
      },
    ],
  };
  const bodiesFor = ({ name, path, hasBody }) => {
    if (path.startsWith('/api/rule-engine')) return [{}];
    if (!hasBody) return [undefined];
    if (path.startsWith('/api/plugins/telemetry/')) return [{ x: 1 }];
    if (path.includes('/rpc/'))
      return [{ method: 'm', params: {}, expirationTime: 1, persistent: true }];
    if (path === '/api/ruleChain/device/default') return [{ name: 'Stock' }];
    if (path === '/api/queues') return queueConfiguration;
    if (/(rule|Field)\/testScript$/.test(path))
      return [{ expression: 'x > 0', arguments: { x: { type: 'SINGLE_VALUE', ts: 1, value: 1 } } }];
    if (path.endsWith('/testScript'))
      return [
        { script: 'return true', scriptType: 'filter', argNames: [], msg: '{}', msgType: 'T' },
      ];
    if (path === '/api/ruleChains/import') return [{ ruleChains: [], metadata: [] }];
    if (path.startsWith('/api/events/')) return [{ eventType: 'ERROR' }];
    if (path.includes('/bulk_import'))
      return [{ file: 'Imported', mapping: { columns: [{ type: 'NAME' }] }, limit: 1 }];
    if (/(entities|alarms|timeseries)Query/.test(path)) {
      const entityFilter = { type: 'singleEntity', singleEntity: device.id };
      return [{ entityFilter, pageLink: { pageSize: 10 }, keys: ['x'], startTs: 0, endTs: 1 }];
    }
    if (bodies[path] === undefined) throw new Error(`No sample body for ${name}`);
    return bodies[path];
  };
  return { tenant, ids, idLists, values: { ...ids, ...others }, bodiesFor };
}
