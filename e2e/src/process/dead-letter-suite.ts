import { eventually } from '@thornbill/runtime/testing/waiting';
import type { Shape } from '@thornbill/tools';
import {
  closeClients,
  coapRequest,
  httpRequest,
  ME,
  mqttDevice,
} from '../harness/device-clients.js';
import { ownDeployment, tenantOf } from '../harness/own-deployment.js';
import { deadLetters, deviceWithChain, SAVE_SERIES, upload } from '../harness/rule-chains.js';

const QUOTA_EXCEEDED = 0x97;
const LARGE = { fails: 'x'.repeat(30_000) };
const RENAMES = [
  'transform.TbTransformMsgNode',
  {
    scriptLang: 'TBEL',
    tbelScript: 'return {msg: msg, metadata: {}, msgType: msg.fails == null ? msgType : "OTHER"};',
  },
];
const TO_TENANT = ['transform.TbChangeOriginatorNode', { originatorSource: 'TENANT' }];

/** The bound on a device's dead letters, on a deployment where it is small. */
export function deadLetterSuite(shape: Shape) {
  let deployment, tenant;
  beforeAll(async () => {
    deployment = await ownDeployment(shape, {
      THORNBILL_DEAD_LETTER_MAX_BYTES_PER_DEVICE: '20000',
    });
    tenant = await tenantOf(await deployment.start());
  }, 120_000);
  afterEach(closeClients);
  afterAll(() => deployment.destroy());

  const post = ({ token }) => httpRequest(deployment.endpoints.httpUrl, `${token}/telemetry`, {});
  const answers = (device, status: number) =>
    eventually(async () => expect((await post(device)).status).toBe(status), 30_000);
  const connect = ({ token }, protocolVersion = 5) =>
    mqttDevice(deployment.endpoints.mqttUrl, token, { protocolVersion });
  const errorsOf = async ({ id }) =>
    JSON.stringify(await tenant.get(`/api/events/DEVICE/${id}/ERROR?pageSize=50&page=0`));

  test('a publish to a mistyped topic can be read as a dead letter, which a replay keeps', async () => {
    const device = await tenant.newDevice();
    const client = await connect(device, 4);
    expect(await client.publish(`${ME}/telemtry`, { n: 1 })).toBe(0);
    expect(await client.publish('binary', Buffer.from([0xff, 0]))).toBe(0);
    await eventually(async () => expect(await deadLetters(tenant)).toHaveLength(2), 30_000);
    expect(await tenant.post('/api/deadLetters/replay')).toMatchObject({
      count: 0,
      kept: [{ count: 2 }],
    });
    const messages = (await deadLetters(tenant)).map(({ message }) => message);
    expect(messages.toSorted((a, b) => a.data.length - b.data.length)).toMatchObject([
      { data: '/wA=', metadata: { mqttTopic: 'binary', encoding: 'base64' } },
      { data: '{"n":1}', metadata: { mqttTopic: `${ME}/telemtry` }, originator: { id: device.id } },
    ]);
  });

  test('a device with too many is refused on every path, alone, until they are gone', async () => {
    const device = await deviceWithChain(
      tenant,
      { rename: RENAMES, move: TO_TENANT, save: [SAVE_SERIES] },
      [
        ['rename', 'Success', 'move'],
        ['move', 'Success', 'save'],
      ],
    );
    const another = () => tenant.newDevice({ deviceProfileId: device.profile.id });
    const [older, child, sibling] = [await another(), await another(), await another()];
    const gateway = await connect(await tenant.newDevice({ additionalInfo: { gateway: true } }));
    const forward = ({ name }) => gateway.publish('v1/gateway/telemetry', { [name]: [{ n: 1 }] });
    const [open5, open3] = [await connect(device), await connect(older, 4)];
    expect(await forward(child)).toBe(0);

    for (const each of [device, older, child]) {
      await upload(deployment.endpoints.httpUrl, each, LARGE);
      await answers(each, 429);
    }
    expect((await post(device)).text).toContain('too many dead letters');
    for (const [send, refusal] of [
      [() => open5.publish(`${ME}/telemetry`, { n: 1 }), QUOTA_EXCEEDED],
      [() => open3.publish(`${ME}/attributes`, { n: 1 }), 'closed'],
      [() => forward(child), QUOTA_EXCEEDED],
    ])
      await eventually(async () => expect(await send()).toBe(refusal));
    const path = `/api/v1/${device.token}/telemetry`;
    expect((await coapRequest(deployment.endpoints.coapUrl, path, { body: '{}' })).code).toBe(
      '4.29',
    );
    expect([(await post(sibling)).status, await forward(sibling)]).toEqual([200, 0]);
    await eventually(async () => expect(await errorsOf(child)).toContain('mqtt: deadLettersFull'));

    await tenant.request('DELETE', '/api/deadLetters');
    await answers(device, 200);
    await eventually(async () => expect(await forward(child)).toBe(0));

    await upload(deployment.endpoints.httpUrl, device, LARGE);
    await answers(device, 429);
    await Promise.all(deployment.running().map((service) => service.stop('SIGTERM')));
    tenant = tenant.at((await deployment.start()).endpoints.restUrl);
    expect((await post(device)).status).toBe(429);

    await tenant.request('DELETE', `/api/device/${device.id}`);
    expect(JSON.stringify(await deadLetters(tenant))).toContain(LARGE.fails);
  }, 120_000);
}
