import {
  callDevice,
  closeClients,
  coapRequest,
  httpRequest,
  ME,
  mqttDevice,
  newProfile,
  persistentCall,
  reachesStatus,
  RPC,
} from '../harness/device-clients.js';
import { eventually, newTenant, platform } from '../harness/index.js';
import { deadLetters, deviceWithChain } from '../harness/rule-chains.js';

const { mqttUrl, httpUrl, coapUrl } = platform;
let tenant;

beforeAll(async () => (tenant = await newTenant()));
afterEach(closeClients);

async function subscribed(options = {}, qos: 0 | 1 = 1) {
  const device = await tenant.newDevice();
  const client = await mqttDevice(mqttUrl, device.token, options);
  await client.subscribe(RPC, qos);
  return { device, client };
}

test.each([4, 5])(
  'MQTT %i: a call and its reply keep their numbers exact',
  async (protocolVersion) => {
    const { device, client } = await subscribed({ protocolVersion });
    for (const [number, reply, status] of [
      [0, '{"n":1.0}', 200],
      [1, 'no json', 406],
    ]) {
      const call = callDevice(
        tenant,
        device,
        '{"method":"m","params":{"n":9007199254740993},"timeout":25000}',
      );
      expect(await client.next()).toMatchObject({
        topic: `${ME}/rpc/request/${number}`,
        text: '{"method":"m","params":{"n":9007199254740993}}',
      });
      await client.publish(`${ME}/rpc/response/${number}`, reply);
      expect(await call).toEqual({ status, text: status === 200 ? reply : '' });
    }
    expect(await callDevice(tenant, device, { params: '5' }, 'oneway')).toEqual({
      status: 200,
      text: '',
    });
    expect((await client.next()).text).toBe('{"method":"m","params":"5"}');
  },
);

test('a call waits for its device to subscribe', async () => {
  const device = await tenant.newDevice();
  const call = callDevice(tenant, device, { params: [1] });
  await (await mqttDevice(mqttUrl, device.token)).echoCalls();
  expect(await call).toEqual({ status: 200, text: '[1]' });
});

test('a call that nobody answers times out, and leaves no dead letter', async () => {
  const device = await tenant.newDevice();
  const body = () => ({ method: 'm', params: {}, expirationTime: Date.now() + 100 });
  expect((await callDevice(tenant, device, body())).status).toBe(504);
  expect([408, 409]).toContain(
    (await tenant.request('POST', `/api/plugins/rpc/twoway/${device.id}`, body())).status,
  );
  expect((await callDevice(tenant, device, '{"params":1}')).status).toBe(400);
  expect(await deadLetters(tenant)).toEqual([]);
});

test('an HTTP poll gets the oldest call until it is answered', async () => {
  const device = await tenant.newDevice();
  const poll = async (ms = 20_000) => httpRequest(httpUrl, `${device.token}/rpc?timeout=${ms}`);
  expect((await poll(20)).status).toBe(408);
  const call = callDevice(tenant, device, { params: 1 });
  for (let polls = 0; polls < 2; polls++)
    expect((await poll()).text).toBe('{"id":0,"method":"m","params":1}');
  expect((await httpRequest(httpUrl, `${device.token}/rpc/0`, { ok: true })).status).toBe(200);
  expect((await call).text).toBe('{"ok":true}');
});

test('a CoAP observer gets calls, and its acknowledgement delivers them', async () => {
  const device = await tenant.newDevice();
  const path = `/api/v1/${device.token}/rpc`;
  const { code, notes } = await coapRequest(coapUrl, path, { observe: true });
  expect(code).toBe('2.03');
  const rpcId = await persistentCall(tenant, device, { params: 1 });
  await reachesStatus(tenant, rpcId, 'DELIVERED');
  expect(notes.at(-1)).toBe('{"id":0,"method":"m","params":1}');
  expect((await coapRequest(coapUrl, `${path}/0`, { body: '{"ok":1}' })).code).toBe('2.01');
  expect((await reachesStatus(tenant, rpcId, 'SUCCESSFUL')).response).toEqual({ ok: 1 });
});

test('persistent calls are queued, delivered, expired and deleted', async () => {
  const device = await tenant.newDevice();
  const deleted = await persistentCall(tenant, device, { params: 'deleted' });
  const expired = await persistentCall(tenant, device, { expirationTime: Date.now() + 50 });
  const oneway = await persistentCall(
    tenant,
    device,
    { params: 'kept', additionalInfo: { by: 'me' } },
    'oneway',
  );
  expect(await reachesStatus(tenant, oneway, 'QUEUED')).toMatchObject({
    additionalInfo: { by: 'me' },
    request: { oneway: true, persisted: true, body: { method: 'm', params: '"kept"' } },
  });
  await reachesStatus(tenant, expired, 'EXPIRED');
  await tenant.delete(`/api/rpc/persistent/${deleted}`);

  const client = await mqttDevice(mqttUrl, device.token);
  await client.subscribe(RPC, 0);
  await reachesStatus(tenant, oneway, 'DELIVERED');
  expect((await client.next()).text).toBe('{"method":"m","params":"kept"}');
  const page = await tenant.get(`/api/rpc/persistent/device/${device.id}?page=0&pageSize=10`);
  expect(page.data.map(({ id }) => id.id)).toEqual([expired, oneway]);
});

describe("a device's own call", () => {
  const answering = (owner) => deviceWithChain(owner, { reply: ['rpc.TbSendRPCReplyNode'] }, []);
  const body = '{"method":"time","params":[1]}';

  test('is answered by the rule chain on every protocol', async () => {
    const { token } = await answering(tenant);
    const client = await mqttDevice(mqttUrl, token);
    expect(await client.ask(`${ME}/rpc/request/-3`, body)).toMatchObject({
      topic: `${ME}/rpc/response/-3`,
      text: body,
    });
    expect(await httpRequest(httpUrl, `${token}/rpc`, body)).toMatchObject({
      status: 200,
      text: body,
    });
    expect(await coapRequest(coapUrl, `/api/v1/${token}/rpc`, { body })).toMatchObject({
      code: '2.05',
      text: body,
    });
    expect(await client.publish(`${ME}/rpc/request/1`, '{}')).toBe(0x99);
  });
});

test("the reply to a call goes on from the rule chain's node", async () => {
  const device = await deviceWithChain(
    tenant,
    { call: ['rpc.TbSendRPCRequestNode'], save: ['telemetry.TbMsgTimeseriesNode'] },
    [['call', 'Success', 'save']],
  );
  const client = await mqttDevice(mqttUrl, device.token);
  await client.echoCalls();
  await client.publish(`${ME}/telemetry`, { method: 'read', params: { level: 7 } });
  await eventually(async () => expect(await tenant.latest(device.id)).toEqual({ level: 7 }));
});

test("one device cannot answer another's call", async () => {
  const [{ device, client }, other] = [await subscribed(), await subscribed()];
  const call = callDevice(tenant, device, {});
  const reply = (await client.next()).topic.replace('request', 'response');
  expect(await other.client.publish(reply, { from: 'other' })).toBe(0);
  await client.publish(reply, { from: 'own' });
  expect((await call).text).toBe('{"from":"own"}');
});

test('a CoAP device that saves power gets its call once it wakes', async () => {
  const profile = await newProfile(tenant, {
    type: 'COAP',
    clientSettings: { powerMode: 'PSM', psmActivityTimer: 2000 },
  });
  const device = await tenant.newDevice({ deviceProfileId: profile.id });
  const { notes } = await coapRequest(coapUrl, `/api/v1/${device.token}/rpc`, { observe: true });
  const log = async () =>
    (await tenant.history(device.id, 'transportLog')).map(({ value }) => value);
  await eventually(async () => expect(await log()).toEqual(['Info: Client is sleeping!']));
  const rpcId = await persistentCall(tenant, device, { params: 1 });
  await reachesStatus(tenant, rpcId, 'QUEUED');
  expect(notes.join('')).toBe('');
  await coapRequest(coapUrl, `/api/v1/${device.token}/telemetry`, { body: '{"a":1}' });
  await reachesStatus(tenant, rpcId, 'DELIVERED');
  await eventually(async () => expect(await log()).toContain('Info: Client is awake!'));
});
