import { eventually } from '@thornbill/runtime/testing/waiting';
import { Agent, request } from 'coap';
import mqtt from 'mqtt';
import { type TenantAdmin, telemetryPath, unique } from './tenant.js';

export const ME = 'v1/devices/me';
export const RPC = `${ME}/rpc/request/+`;

const closers: (() => unknown)[] = [];

/** For `afterEach`. */
export function closeClients() {
  for (const close of closers.splice(0)) close();
}

/** An MQTT device that keeps what it is sent, and never reconnects. */
export async function mqttDevice(url: string, username: string | undefined, options = {}) {
  const client = mqtt.connect(url, {
    username,
    protocolVersion: 5,
    reconnectPeriod: 0,
    ...options,
  });
  closers.push(() => client.end(true));
  const inbox: { topic: string; bytes: Buffer; text: string }[] = [];
  let reasonCode;
  client.on('message', (topic, bytes) => inbox.push({ topic, bytes, text: bytes.toString() }));
  client.on('disconnect', (packet) => (reasonCode = packet.reasonCode));
  const closed = new Promise((resolve) =>
    client.once('close', () => resolve(reasonCode ?? 'closed')),
  );
  await new Promise((resolve, reject) =>
    client
      .once('connect', resolve)
      .on('error', reject)
      .once('close', () => reject(new Error('closed'))),
  );

  const next = (timeoutMs?: number) =>
    eventually(() => (expect(inbox).not.toEqual([]), inbox.shift()), timeoutMs);
  /** 0, the reason code of a refusal, or what `closed` gives. */
  const publish = (topic: string, body) => {
    const payload =
      typeof body === 'string' || body instanceof Uint8Array
        ? Buffer.from(body)
        : JSON.stringify(body);
    return Promise.race([
      closed,
      client.publishAsync(topic, payload, { qos: 1 }).then(
        () => 0,
        (error) => error.code ?? closed,
      ),
    ]);
  };
  return {
    client,
    inbox,
    closed,
    next,
    publish,
    subscribe: (filter: string, qos: 0 | 1 = 1) => client.subscribeAsync(filter, { qos }),
    async ask(topic: string, body) {
      expect(await publish(topic, body)).toBe(0);
      return next();
    },
    /** Answers every call with its own parameters. */
    async echoCalls() {
      client.on('message', (topic, bytes) => {
        if (topic.includes('/rpc/request/'))
          client.publish(
            topic.replace('request', 'response'),
            JSON.stringify(JSON.parse(String(bytes)).params),
          );
      });
      await client.subscribeAsync(RPC, { qos: 1 });
    },
  };
}

/** With `observe`, the response is a stream, and `notes` gathers its payloads. */
export function coapRequest(url: string, path: string, { body = undefined, ...options } = {}) {
  const { hostname, port } = new URL(url);
  const [pathname, query] = path.split('?');
  const method = body === undefined ? 'GET' : 'POST';
  return new Promise((resolve, reject) => {
    request({
      hostname,
      port: Number(port),
      pathname,
      query,
      method,
      agent: new Agent(),
      ...options,
    })
      .on('error', reject)
      .on('response', (response) => {
        const notes = [];
        if (options.observe) {
          response.on('data', (bytes) => notes.push(String(bytes)));
          closers.push(() => response.close());
        }
        resolve({
          code: response.code,
          bytes: response.payload,
          text: String(response.payload),
          notes,
          response,
        });
      })
      .end(body);
  });
}

export async function httpRequest(url: string, path: string, body?) {
  const payload = typeof body === 'object' ? JSON.stringify(body) : body;
  const response = await fetch(`${url}/api/v1/${path}`, {
    method: body === undefined ? 'GET' : 'POST',
    body: payload,
  });
  const bytes = Buffer.from(await response.arrayBuffer());
  return { status: response.status, bytes, text: String(bytes), headers: response.headers };
}

export const setShared = (tenant: TenantAdmin, { id }, values) =>
  tenant.post(`${telemetryPath(id)}/SHARED_SCOPE`, values);

export const callDevice = (tenant: TenantAdmin, { id }, body, way = 'twoway') =>
  tenant.request(
    'POST',
    `/api/rpc/${way}/${id}`,
    typeof body === 'string' ? body : { method: 'm', timeout: 25_000, ...body },
  );

export async function persistentCall(tenant: TenantAdmin, device, body = {}, way = 'twoway') {
  const { text } = await callDevice(
    tenant,
    device,
    { persistent: true, timeout: 600_000, ...body },
    way,
  );
  return JSON.parse(text).rpcId as string;
}

export const reachesStatus = (
  tenant: TenantAdmin,
  rpcId: string,
  status: string,
  timeoutMs?: number,
) =>
  eventually(async () => {
    const record = await tenant.get(`/api/rpc/persistent/${rpcId}`);
    expect(record.status).toBe(status);
    return record;
  }, timeoutMs);

export function newProfile(
  tenant: TenantAdmin,
  transportConfiguration = { type: 'DEFAULT' },
  { provision = null, ...fields } = {},
) {
  return tenant.post('/api/deviceProfile', {
    name: unique('profile'),
    transportType: transportConfiguration.type,
    provisionType: provision?.type,
    profileData: { transportConfiguration, provisionConfiguration: provision },
    ...fields,
  });
}

export async function setCredentials(tenant: TenantAdmin, { id }, credentialsType: string, value) {
  const old = await tenant.get(`/api/device/${id}/credentials`);
  const credentialsValue = typeof value === 'string' ? value : JSON.stringify(value);
  await tenant.post('/api/device/credentials', {
    ...old,
    credentialsType,
    credentialsId: credentialsValue,
    credentialsValue,
  });
}

export async function uploadFile(
  tenant: TenantAdmin,
  packageId: string,
  bytes: Buffer,
  query = 'checksumAlgorithm=SHA256',
) {
  const body = new FormData();
  body.set('file', new Blob([bytes]), 'image 1.bin');
  const headers = { 'x-authorization': `Bearer ${tenant.token}` };
  const response = await fetch(`${tenant.url}/api/otaPackage/${packageId}?${query}`, {
    method: 'POST',
    headers,
    body,
  });
  return { status: response.status, body: await response.json() };
}

export async function newPackage(tenant: TenantAdmin, deviceProfileId, bytes: Buffer, fields = {}) {
  const info = await tenant.post('/api/otaPackage', {
    type: 'FIRMWARE',
    title: unique('fw'),
    version: '1.10',
    deviceProfileId,
    ...fields,
  });
  const { status, body } = await uploadFile(tenant, info.id.id, bytes);
  expect(status).toBe(200);
  return body;
}

/** A short, length-delimited protobuf field. */
export const field = (number, ...parts) => {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([number * 8 + 2, bytes.length]), bytes]);
};
