import { eventually } from '@thornbill/runtime/testing/waiting';
import { startTransport } from '@thornbill/transport-common/testing';
import { request } from 'node:http';
import { HttpTransportModule } from './index.js';

let transport, device;
const data = () => transport.stored(device).map((message) => message.data);

async function start(environment = {}) {
  transport = await startTransport(HttpTransportModule, environment);
  device = transport.core.addDevice();
}

function post(body, { token = device.token, kind = 'telemetry', headers = {} } = {}) {
  const path = `/api/v1/${token}/${kind}`;
  const options = {
    host: '127.0.0.1',
    port: transport.port('http'),
    method: 'POST',
    path,
    headers,
  };
  return new Promise((resolve, reject) => {
    const outgoing = request(options, async (response) => {
      resolve([response.statusCode, (await response.toArray()).join('')]);
    }).on('error', reject);
    outgoing.end(body);
  });
}

afterEach(() => transport.stop());

test.each(['application/json', 'application/x-www-form-urlencoded', 'text/plain', 'json', ''])(
  'takes a body of type "%s"',
  async (type) => {
    await start();
    const headers = { 'content-type': type };
    expect(await post('{a:1}', { headers })).toEqual([200, '']);
    expect(await post('{b:2}', { headers, kind: 'attributes' })).toEqual([200, '']);
    expect(transport.stored(device)).toMatchObject([
      { type: 'POST_TELEMETRY_REQUEST', data: '{"a":1}' },
      { type: 'POST_ATTRIBUTES_REQUEST', data: '{"b":2}' },
    ]);
  },
);

test('takes a device of any profile', async () => {
  await start();
  const { token } = transport.core.addDevice({ transportType: 'MQTT' });
  expect(await post('{}', { token })).toEqual([200, '']);
});

test('a wrong token is 401, and a tb-core that cannot answer is 503', async () => {
  await start();
  for (const token of ['secret-but-wrong', 'a%00b', 'x'.repeat(2000)]) {
    expect(await post('{}', { token })).toEqual([401, 'Unknown access token']);
  }
  transport.core.isFailing = true;
  expect(await post('{}')).toEqual([503, expect.stringContaining('unavailable')]);
  expect(transport.logged.join()).not.toContain('secret-but-wrong');
  expect(await transport.metric('transport_refusals_total')).toBe(4);
});

test('a token stops working as soon as it is changed', async () => {
  await start();
  expect(await post('{}')).toEqual([200, '']);
  await transport.core.changeDevice(device, null);
  expect((await post('{}'))[0]).toBe(401);
});

test.each([
  ['no body', undefined, 400, /expected a value/],
  ['1,000 levels of nesting', `{"a":${'['.repeat(1000)}`, 400, /nested deeper than 255/],
  ['NUL in a string', '{"a":"\0"}', 400, /NUL/],
  ['one bad element', '[{"a":1},2]', 400, /element 2/],
  ['a bad timestamp', '{"ts":"today","values":{}}', 400, /"ts"/],
  ['too many elements', `[${'{},'.repeat(100_000)}{}]`, 413, /100000 elements/],
  ['an element that no queue takes', `[{a:1},{b:"${'\x01'.repeat(1.5e6)}"}]`, 413, /One object/],
])('%s is refused with its cause, and enqueues nothing', async (_name, body, status, cause) => {
  await start();
  expect(await post(body)).toEqual([status, expect.stringMatching(cause)]);
  expect(await post('{"n":1}')).toEqual([200, '']);
  expect(data()).toEqual(['{"n":1}']);
});

test('attributes must be one object', async () => {
  await start();
  expect(await post('[{}]', { kind: 'attributes' })).toEqual([
    400,
    'Attributes must be a JSON object',
  ]);
});

test.each([{}, { 'transfer-encoding': 'chunked' }])(
  'a body past the limit is 413 (%j)',
  async (headers) => {
    await start({ THORNBILL_MAX_UPLOAD_BYTES: '100' });
    expect(await post(`{"a":"${'x'.repeat(93)}"}`, { headers })).toEqual([
      413,
      '"Payload size exceeds the limit of 100 bytes"',
    ]);
    expect(await post(`{"a":"${'x'.repeat(92)}"}`, { headers })).toEqual([200, '']);
  },
);

test('200 waits for the durable write, and past the memory bound the answer is 503', async () => {
  await start({ THORNBILL_TRANSPORT_MAX_PENDING_BYTES: '1' });
  transport.journal.stall();
  let answer;
  const first = post('{"n":1}').then((result) => (answer = result));
  await eventually(() => expect(transport.journal.waiting).toBe(1));
  expect(await post('{"n":2}')).toEqual([503, expect.stringContaining('unprocessed')]);
  expect(answer).toBeUndefined();
  transport.journal.resume();
  expect(await first).toEqual([200, '']);
  expect(data()).toEqual(['{"n":1}']);
});

test('a full partition is 503 until it has room', async () => {
  await start({ THORNBILL_QUEUE_MAX_BACKLOG: '1' });
  await post('{"n":1}');
  expect((await post('{"n":2}'))[0]).toBe(503);
  await transport.drain(transport.stored(device)[0].topic);
  expect((await post('{"n":3}'))[0]).toBe(200);
  expect(data()).toEqual(['{"n":1}', '{"n":3}']);
});

test('JSON_TYPE_CAST_ENABLED casts numeric strings', async () => {
  await start({ JSON_TYPE_CAST_ENABLED: 'true' });
  await post('{"zip":"0123"}');
  expect(data()).toEqual(['{"zip":123}']);
});

test('usage is reported at the stop', async () => {
  await start();
  await post('[{"a":1,"b":2,"c":null},{"a":3}]');
  await post('{');
  await transport.stop();
  const counts = { transportMsgCount: 2, transportDataPointsCount: 3 };
  expect(transport.usage()).toMatchObject([{ tenantId: device.tenantId, counts }]);
  expect(await transport.metric('transport_messages_total')).toBe(2);
});

test('HTTP_ENABLED=false serves no device route', async () => {
  await start({ HTTP_ENABLED: 'false' });
  expect((await post('{}'))[0]).toBe(404);
});

test('a device that the rule engine has paused gets 503', async () => {
  await start();
  await transport.core.bus.broadcast([{ kind: 'intakePaused', ids: [device.id] }]);
  expect((await post('{}'))[0]).toBe(503);
  expect((await post('{}', { token: transport.core.addDevice().token }))[0]).toBe(200);
});

test.each([
  ['a declared length', { 'content-length': 2_000_007 }],
  ['chunks', {}],
])('a large body with %s waits for the one before, and small ones do not', async (_, headers) => {
  await start({ THORNBILL_TRANSPORT_MAX_RECEIVING_BYTES: '4000000' });
  const path = `/api/v1/${device.token}/telemetry`;
  const padding = ' '.repeat(2_000_000);
  const uploads = [1, 2].map(() => {
    const options = { host: '127.0.0.1', port: transport.port('http'), method: 'POST', path };
    const outgoing = request({ ...options, headers });
    const status = new Promise((resolve) =>
      outgoing.on('response', (response) => resolve(response.resume().statusCode)),
    );
    return { outgoing, status };
  });
  await new Promise((resolve) => uploads[0].outgoing.write(padding, resolve));
  expect((await post(`{"n":0}${' '.repeat(500_000)}`))[0]).toBe(200);
  uploads[1].outgoing.write(padding);
  uploads[1].outgoing.end('{"n":2}');
  for (let count = 0; count < 20; count++) expect((await post('[]'))[0]).toBe(200);
  uploads[0].outgoing.end('{"n":1}');
  expect(await Promise.all(uploads.map(({ status }) => status))).toEqual([200, 200]);
  expect(data()).toEqual(['{"n":0}', '{"n":1}', '{"n":2}']);
});

test('a body that spells too many values is refused', async () => {
  await start();
  expect(await post(`{"a":[${'{},'.repeat(700_000)}1]}`)).toEqual([
    413,
    expect.stringContaining('values'),
  ]);
});
