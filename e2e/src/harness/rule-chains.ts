import { telemetryPath, type TenantAdmin, unique } from './tenant.js';

export const nodeType = (name: string) => `org.thingsboard.rule.engine.${name}`;
export const SAVE_SERIES = 'telemetry.TbMsgTimeseriesNode';
export const SAVE_ATTRIBUTES = 'telemetry.TbMsgAttributesNode';

/** `nodes` is `{name: [type, configuration, fields]}`, the first being the chain's first. A link is `[from, label, to]`. */
export async function saveNodes(tenant: TenantAdmin, ruleChainId, nodes, links = []) {
  const names = Object.keys(nodes);
  return tenant.post('/api/ruleChain/metadata', {
    ruleChainId,
    firstNodeIndex: 0,
    nodes: Object.entries(nodes).map(([name, [type, configuration = {}, fields = {}]]) => ({
      name,
      type: nodeType(type),
      configuration,
      ...fields,
    })),
    connections: links.map(([from, type, to]) => ({
      fromIndex: names.indexOf(from),
      toIndex: names.indexOf(to),
      type,
    })),
  });
}

/** A new chain, and a device whose profile sends its messages there. */
export async function deviceWithChain(tenant: TenantAdmin, nodes, links = [], profileFields = {}) {
  const chain = await tenant.post('/api/ruleChain', { name: unique('chain') });
  await saveNodes(tenant, chain.id, nodes, links);
  return deviceOnChain(tenant, chain, profileFields);
}

export async function deviceOnChain(tenant: TenantAdmin, chain, profileFields = {}) {
  const plain = await tenant.post('/api/deviceProfile', {
    name: unique('profile'),
    type: 'DEFAULT',
    transportType: 'DEFAULT',
    profileData: { transportConfiguration: { type: 'DEFAULT' } },
    ...profileFields,
  });
  // The device comes first, so that the message of its creation goes to the root chain.
  const device = await tenant.newDevice({ deviceProfileId: plain.id });
  // It is active already, so that its first upload raises no event in the chain either.
  const state = {
    active: true,
    lastActivityTime: device.entity.createdTime,
    inactivityTimeout: 86_400_000,
  };
  await tenant.post(`${telemetryPath(device.id)}/SERVER_SCOPE`, state);
  const profile = await tenant.post('/api/deviceProfile', {
    ...plain,
    defaultRuleChainId: chain.id,
  });
  return { ...device, chain, profile };
}

export async function deadLetters(user) {
  return (await user.get('/api/deadLetters?pageSize=1000&page=0')).data;
}

export async function upload(httpUrl: string, { token }, body, kind = 'telemetry') {
  const reply = await fetch(`${httpUrl}/api/v1/${token}/${kind}`, {
    method: 'POST',
    body: JSON.stringify(body),
  });
  expect([reply.status, await reply.text()]).toEqual([200, '']);
}

/** Has the root chain answer each call of `/api/rule-engine` with the call's own body. */
export async function answerRestCalls(tenant: TenantAdmin) {
  const [root] = (await tenant.get('/api/ruleChains?pageSize=1&page=0&textSearch=Root')).data;
  const metadata = await tenant.get(`/api/ruleChain/${root.id.id}/metadata`);
  metadata.connections.push({
    fromIndex: metadata.nodes.findIndex(({ type }) => type.endsWith('TbMsgTypeSwitchNode')),
    toIndex: metadata.nodes.length,
    type: 'REST API request',
  });
  metadata.nodes.push({ name: 'reply', type: nodeType('rest.TbSendRestApiCallReplyNode') });
  await tenant.post('/api/ruleChain/metadata', metadata);
}

/** The bodies of a node's newest events. */
export async function eventsOf(tenant: TenantAdmin, node, type: string) {
  const { data } = await tenant.get(
    `/api/events/RULE_NODE/${node.id.id}/${type}?pageSize=50&page=0&sortProperty=createdTime&sortOrder=DESC`,
  );
  return data.map(({ body }) => body);
}

/** The sum of all points of an entity's keys that start with `prefix`. */
export async function totalOf(tenant: TenantAdmin, { entityType, id }, prefix: string) {
  const path = `/api/plugins/telemetry/${entityType}/${id}`;
  const keys = (await tenant.get(`${path}/keys/timeseries`)).filter((key) =>
    key.startsWith(prefix),
  );
  const series = await tenant.get(
    `${path}/values/timeseries?keys=${keys}&startTs=0&endTs=${Date.now() + 1}&limit=10000`,
  );
  return Object.values(series)
    .flat()
    .reduce((sum, { value }) => sum + Number(value), 0);
}

export const tenantTotal = (tenant: TenantAdmin, prefix: string) =>
  totalOf(tenant, { entityType: 'TENANT', id: tenant.tenantId }, prefix);
