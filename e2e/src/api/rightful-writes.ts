// Makes each write as a caller who may make it, on a tenant of `furnishedTenant`.
import { send } from './calls.js';
import { urlOf } from './operations.js';

/** `furnishedTenant` uploads a package itself, and mail needs the server that `mail.test.ts` starts. */
const COVERED_ELSEWHERE = [
  'POST /api/otaPackage/{otaPackageId}',
  'POST /api/user/sendActivationMail',
  // These take a form: see `resources.test.ts`.
  'POST /api/image',
  'PUT /api/images/{owner}/{imageKey}',
  'POST /api/resource/upload',
  'PUT /api/resource/{tbResourceId}/data',
  // These need a code, or end sessions: see `security-suite.ts` and `sessions.test.ts`.
  'POST /api/2fa/account/config/generate',
  'POST /api/2fa/account/config/submit',
  'POST /api/2fa/account/config',
  'PUT /api/2fa/account/config',
  'DELETE /api/2fa/account/config',
  'POST /api/2fa/account/confirmation/send',
  'POST /api/2fa/account/confirmation/check',
  'DELETE /api/auth/session/{sessionId}',
  // These need a channel: see `notification-suite.ts`.
  'POST /api/notification/test',
  'POST /api/notification/delivery/{deliveryId}/retry',
];

/** Writes that would make others fail come after those, in this order. */
const LATE = [
  /^POST .*\/(default|root)$/,
  /^DELETE /,
  ...[
    'calculatedField',
    'alarm',
    'user',
    'dashboard',
    'entityView',
    'asset',
    'device',
    'otaPackage',
    'customer',
  ].map(deletionOf),
  /changePassword$/,
  ...['tenant', 'tenantProfile'].map(deletionOf),
];

function deletionOf(kind: string) {
  return new RegExp(`^DELETE /api/${kind}/\\{\\w+\\}$`);
}

const spare = async (tenant, path, sample = {}) =>
  (await tenant.post(path, { ...sample, id: null, name: 'Spare' })).id.id;

async function unclaimedDevice({ tenant }) {
  const { id } = await tenant.post('/api/device', { name: 'Unclaimed' });
  const claimingData = { secretKey: 'key', expirationTime: Date.now() + 3_600_000 };
  await tenant.post(`/api/plugins/telemetry/DEVICE/${id.id}/SERVER_SCOPE`, { claimingData });
  return { bodies: [{ secretKey: 'key' }] };
}

/** What a write needs first. Each may give `values` and `bodies` that replace the samples. */
const PREPARATIONS = {
  'POST /api/auth/changePassword': async ({ caller }) => ({
    bodies: [{ currentPassword: caller.password, newPassword: crypto.randomUUID() }],
  }),
  'POST /api/user': async ({ caller }) => caller.user && { bodies: [caller.user] },
  'POST /api/customer/device/{deviceName}/claim': unclaimedDevice,
  'DELETE /api/customer/device/{deviceName}/claim': async (context) => {
    if (context.caller === context.tenant) await unclaimedDevice(context);
  },
  'POST /api/tenant/{tenantId}/device/{deviceId}': async ({ tenant, otherTenantId }) => ({
    values: { tenantId: otherTenantId, deviceId: await spare(tenant, '/api/device') },
  }),
  'POST /api/alarm/{alarmId}/assign/{userId}': async ({ tenant, ids }) => {
    await tenant.request('DELETE', `/api/alarm/${ids.alarmId}/assign`);
  },
  'DELETE /api/alarm/{alarmId}/assign': async ({ tenant, ids }) => {
    await tenant.request('POST', `/api/alarm/${ids.alarmId}/assign/${ids.userId}`);
  },
  'DELETE /api/notification/target/{notificationTargetId}': spareOf(
    'target',
    'notificationTargetId',
  ),
  'DELETE /api/notification/template/{notificationTemplateId}': spareOf(
    'template',
    'notificationTemplateId',
  ),
  'DELETE /api/relation': restoreRelation,
  'DELETE /api/v2/relation': restoreRelation,
  'DELETE /api/assetProfile/{assetProfileId}': async ({ tenant }) => ({
    values: { assetProfileId: await spare(tenant, '/api/assetProfile') },
  }),
  'DELETE /api/deviceProfile/{deviceProfileId}': async ({ tenant, bodiesFor }) => {
    const [profile] = bodiesFor({ path: '/api/deviceProfile', hasBody: true });
    return { values: { deviceProfileId: await spare(tenant, '/api/deviceProfile', profile) } };
  },
  'DELETE /api/ruleChain/{ruleChainId}': async ({ tenant }) => ({
    values: { ruleChainId: await spare(tenant, '/api/ruleChain') },
  }),
};

/** The sample is in use, and cannot be deleted. */
function spareOf(kind: string, parameter: string) {
  const path = `/api/notification/${kind}`;
  return async ({ tenant, bodiesFor }) => ({
    values: { [parameter]: await spare(tenant, path, bodiesFor({ path, hasBody: true })[0]) },
  });
}

async function restoreRelation({ tenant, bodiesFor }) {
  await tenant.post('/api/relation', bodiesFor({ path: '/api/relation', hasBody: true })[0]);
}

/** The writes that succeed with none of their sample bodies. `ownIds` take the place of the tenant's `ids`. */
export async function failedWrites(operations, context) {
  const { caller, ids, ownIds = {}, values, bodiesFor } = context;
  const withOwnIds = (text) =>
    Object.entries(ownIds).reduce((result, [name, id]) => result.replaceAll(ids[name], id), text);
  const rank = ({ name }) => LATE.findLastIndex((pattern) => pattern.test(name));
  const chosen = operations.filter(({ name }) => !COVERED_ELSEWHERE.includes(name));
  expect(chosen.length).toBeGreaterThan(5);
  const failed = [];
  for (const operation of chosen.sort((a, b) => rank(a) - rank(b))) {
    const prepared = await PREPARATIONS[operation.name]?.(context);
    const url = urlOf(operation, { ...values, ...ownIds, timeout: 25_000, ...prepared?.values });
    const replies = [];
    for (const body of prepared?.bodies ?? bodiesFor(operation)) {
      const text = body && withOwnIds(JSON.stringify(body, withoutVersion));
      replies.push(await send(caller, operation.method, url, text));
    }
    // A new password ends the old token.
    if (operation.name.endsWith('changePassword')) caller.token = replies[0].body.token;
    if (!replies.some(({ status }) => status === 200))
      failed.push([operation.name, ...replies.map(({ status, text }) => `${status} ${text}`)]);
  }
  return failed;
}

/** Each save makes a sample's version stale. An OTA package's is text, and stays. */
function withoutVersion(key, value) {
  return key === 'version' && typeof value === 'number' ? undefined : value;
}
