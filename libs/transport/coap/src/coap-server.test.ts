import { jest } from '@jest/globals';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { startTransport } from '@thornbill/transport-common/testing';
import { generate, parse } from 'coap-packet';
import { createSocket } from 'node:dgram';
import { setTimeout as sleep } from 'node:timers/promises';
import { unsignedOf } from './block-uploads.js';
import { CoapTransportModule } from './index.js';

let transport, device, socket, inbox, lastId;
const data = () => transport.stored(device).map((message) => message.data);
const send = (datagram) => socket.send(datagram, transport.port('coap'), '127.0.0.1');
const option = (packet, name) => packet.options.find((each) => each.name === name)?.value;

async function start(environment = {}) {
  transport = await startTransport(CoapTransportModule, environment);
  device = transport.core.addDevice();
  inbox = [];
  lastId = 0;
  socket = createSocket('udp4').on('message', (datagram) => inbox.push(parse(datagram)));
  socket.bind(0, '127.0.0.1');
}

function request(
  payload,
  { path = `api/v1/${device.token}/telemetry`, options = [], ...rest } = {},
) {
  const segments = path.split('/').map((each) => ({ name: 'Uri-Path', value: Buffer.from(each) }));
  const packet = { code: 'POST', confirmable: true, messageId: ++lastId, token: Buffer.of(lastId) };
  return generate(
    { ...packet, payload: Buffer.from(payload), options: [...segments, ...options], ...rest },
    65_000,
  );
}

async function next() {
  await eventually(() => expect(inbox).not.toEqual([]), 5000);
  return inbox.shift();
}

function exchange(datagram) {
  send(datagram);
  return next();
}

async function post(payload, fields) {
  const response = await exchange(request(payload, fields));
  return [response.code, response.payload.toString()];
}

/** Blocks of 16 bytes. */
const block = (number, hasMore) => ({
  options: [{ name: 'Block1', value: Buffer.of(number * 16 + (hasMore ? 8 : 0)) }],
});

afterEach(async () => {
  jest.restoreAllMocks();
  socket.close();
  await transport.stop();
});

test('the response to a confirmable request is piggybacked on its ACK', async () => {
  await start();
  const token = Buffer.from('abc');
  const response = await exchange(request('{a:1}', { messageId: 4711, token }));
  expect(response).toMatchObject({ ack: true, code: '2.01', messageId: 4711, token });
  expect(data()).toEqual(['{"a":1}']);
});

test('takes a non-confirmable request, and a feature in any letter case', async () => {
  await start();
  const path = `api/v1/${device.token}/Attributes`;
  const response = await exchange(request('{a:1}', { path, confirmable: false }));
  expect(response).toMatchObject({ ack: false, confirmable: false, code: '2.01' });
  expect(transport.stored(device)).toMatchObject([{ type: 'POST_ATTRIBUTES_REQUEST' }]);
});

test('a duplicate gets the same answer and is stored once, unlike new data under an old id', async () => {
  await start();
  const same = { messageId: 1, token: Buffer.alloc(0) };
  const first = await exchange(request('{"n":1}', same));
  expect(await exchange(request('{"n":1}', same))).toEqual(first);
  await exchange(request('{"n":2}', same));
  expect(data()).toEqual(['{"n":1}', '{"n":2}']);
});

test('a slow write gets an empty ACK, and 2.01 only once it is durable', async () => {
  await start({ THORNBILL_TRANSPORT_MAX_PENDING_BYTES: '1' });
  transport.journal.stall();
  const datagram = request('{"n":1}');
  send(datagram);
  expect(await exchange(datagram)).toMatchObject({ ack: true, code: '0.00', messageId: 1 });
  expect(await exchange(datagram)).toMatchObject({ ack: true, code: '0.00', messageId: 1 });
  expect(await post('{"n":2}')).toEqual(['5.03', expect.stringContaining('unprocessed')]);
  transport.journal.resume();
  const response = await next();
  expect(response).toMatchObject({ confirmable: true, code: '2.01', token: Buffer.of(1) });
  send(generate({ code: '0.00', ack: true, messageId: response.messageId }));
  expect(await post('{"n":3}')).toEqual(['2.01', '']);
  expect(data()).toEqual(['{"n":1}', '{"n":3}']);
});

test('a stop answers the requests under way', async () => {
  await start();
  transport.journal.stall();
  send(request('{"n":1}', { confirmable: false }));
  await eventually(() => expect(transport.journal.waiting).toBe(1));
  const stopped = transport.stop();
  transport.journal.resume();
  await stopped;
  expect(await next()).toMatchObject({ code: '2.01' });
});

test('a sender that waits for no answer cannot run far ahead of the clock', async () => {
  await start();
  jest.spyOn(Date, 'now').mockReturnValue(Date.now());
  for (let sent = 1; sent <= 2002; sent++) {
    send(request('{"n":1}', { confirmable: false }));
    if (sent % 91 === 0) await eventually(() => expect(data()).toHaveLength(sent));
  }
  send(request('{"n":2}'));
  const refusal = await eventually(() => {
    const response = inbox.find(({ ack }) => ack);
    expect(response).toMatchObject({ code: '5.03' });
    return response;
  });
  expect(refusal.payload.toString()).toContain('"ts"');
});

describe('block-wise upload', () => {
  const body = '{"text":"0123456789012345678901234567"}';

  test('joins blocks whose tokens differ, and echoes each Block1', async () => {
    await start();
    for (const number of [0, 1, 2]) {
      const fields = block(number, number < 2);
      const response = await exchange(request(body.slice(number * 16, number * 16 + 16), fields));
      expect(response.code).toBe(number < 2 ? '2.31' : '2.01');
      expect(option(response, 'Block1')).toEqual(fields.options[0].value);
    }
    expect(data()).toEqual([body]);
  });

  test('a missing block is 4.08', async () => {
    await start();
    await post(body.slice(0, 16), block(0, true));
    expect(await post(body.slice(32), block(2, false))).toEqual(['4.08', expect.any(String)]);
    const options = [{ name: 'Block1', value: Buffer.of(0xff, 0xff, 0xf6) }];
    expect((await post('{}', { options }))[0]).toBe('4.08');
    expect(data()).toEqual([]);
  });

  test('a body past the limit is 4.13, as soon as that is known', async () => {
    await start({ THORNBILL_MAX_UPLOAD_BYTES: '20' });
    await post(body.slice(0, 16), block(0, true));
    const response = await exchange(request(body.slice(16, 32), block(1, true)));
    expect([response.code, option(response, 'Size1')]).toEqual(['4.13', Buffer.of(20)]);
    const options = [...block(0, true).options, { name: 'Size1', value: Buffer.of(21) }];
    const refusal = ['4.13', 'Payload size exceeds the limit of 20 bytes'];
    expect(await post(body.slice(0, 16), { options })).toEqual(refusal);
    expect(await post(body)).toEqual(refusal);
  });
});

test.each([
  ['an unknown token', '{}', { path: 'api/v1/secret-but-wrong/telemetry' }, '4.01', /Unknown/],
  ['a token with NUL', '{}', { path: 'api/v1/a\0b/telemetry' }, '4.01', /Unknown/],
  ['no token', '{}', { path: 'api/v1/telemetry' }, '4.01', /accessToken/],
  ['another path', '{}', { path: 'other' }, '4.04', /api\/v1/],
  ['an unknown feature', '{}', { path: 'api/v1/token/other' }, '4.00', /telemetry or attributes/],
  ['GET on telemetry', '', { code: 'GET' }, '4.00', /POST/],
  ['PUT', '{}', { code: 'PUT' }, '4.05', /POST/],
  ['FETCH', '{}', { code: 'FETCH' }, '4.05', /POST/],
  ['cut-off JSON', '{"a":', {}, '4.00', /Malformed JSON/],
  ['1,000 levels of nesting', '['.repeat(1000), {}, '4.00', /nested deeper/],
  ['NUL in a string', '{"a":"\0"}', {}, '4.00', /NUL/],
])('%s is refused with its cause', async (_name, payload, fields, code, cause) => {
  await start();
  expect(await post(payload, fields)).toEqual([code, expect.stringMatching(cause)]);
  expect(data()).toEqual([]);
  expect(transport.logged.join()).not.toContain('secret-but-wrong');
});

test("another transport's device is 5.00, and a tb-core that cannot answer is 5.03", async () => {
  await start();
  const { token } = transport.core.addDevice({ transportType: 'MQTT' });
  expect((await post('{}', { path: `api/v1/${token}/telemetry` }))[0]).toBe('5.00');
  transport.core.isFailing = true;
  expect((await post('{}'))[0]).toBe('5.03');
});

test('a ping and a malformed confirmable are reset, and other junk is ignored', async () => {
  await start();
  const junk = [[], [0x40], [0xff, 0xff, 0xff, 0xff], [0x50, 2, 0, 1, 0xf0], [0x70, 0, 0, 1]];
  for (const bytes of junk) send(Buffer.from(bytes));
  expect(await exchange(Buffer.of(0x40, 0, 0, 7))).toMatchObject({ reset: true, messageId: 7 });
  expect(await exchange(Buffer.of(0x40, 2, 0, 8, 0xf0))).toMatchObject({
    reset: true,
    messageId: 8,
  });
  expect(await post('{"n":1}')).toEqual(['2.01', '']);
});

test('a request cut short at any byte is refused', async () => {
  await start();
  const whole = request('{"n":1}');
  for (let length = 4; length < whole.length; length++) {
    expect((await exchange(whole.subarray(0, length))).code).toMatch(/^(0\.00|4\.)/);
  }
  expect(data()).toEqual([]);
});

test('a port in use stops the start, and says so', async () => {
  await start();
  const environment = { COAP_BIND_PORT: String(transport.port('coap')) };
  await expect(startTransport(CoapTransportModule, environment)).rejects.toThrow(
    /the port is in use.*COAP_BIND_PORT/,
  );
});

test.each([
  ['65001', '4.02'],
  ['If-None-Match', '4.02'],
  ['Q-Block1', '4.02'],
  ['Proxy-Scheme', '5.05'],
])('refuses the critical option %s, and ignores an unknown elective one', async (name, code) => {
  await start();
  const option = (name) => ({ options: [{ name, value: Buffer.alloc(0) }] });
  expect(await post('{a:1}', option(name))).toEqual([code, expect.stringContaining(name)]);
  const unconfirmed = request('{a:2}', { ...option(name), confirmable: false, messageId: 99 });
  expect(await exchange(unconfirmed)).toMatchObject({ reset: true, messageId: 99 });
  expect(await post('{a:3}', option('65000'))).toEqual(['2.01', '']);
  expect(data()).toEqual(['{"a":3}']);
});

describe('an observer', () => {
  const token = Buffer.from('same');
  const observe = (feature, fields = {}, action = 0) =>
    exchange(
      request('', {
        code: 'GET',
        token,
        path: `api/v1/${device.token}/${feature}`,
        options: [{ name: 'Observe', value: Buffer.of(action) }],
        ...fields,
      }),
    );
  const answer = ({ messageId }, type) => send(generate({ code: '0.00', messageId, [type]: true }));

  test('gets rising numbers, however it registers again', async () => {
    await start();
    const numbers = [];
    const note = (packet) => numbers.push(unsignedOf(option(packet, 'Observe')));
    for (const number of [0, 1, 2]) {
      if (number === 2) await observe('rpc', {}, 1).then(() => sleep(10));
      note(await observe('rpc'));
      await transport.call(device, number);
      const notification = await next();
      note(notification);
      answer(notification, 'ack');
    }
    // RFC 7641 §3.4.
    const steps = numbers.slice(1).map((each, index) => (each - numbers[index]) & 0xffffff);
    expect(steps.filter((step) => step === 0 || step >= 2 ** 23)).toEqual([]);
  });

  test('has a call only once it acknowledges it, even if it registered non-confirmably', async () => {
    await start();
    await observe('rpc', { confirmable: false });
    await transport.call(device, 0);
    await transport.call(device, 1, Date.now());
    await transport.call(device, 2);
    answer(await next(), 'ack');
    const second = await next();
    // The call between them expired while it waited.
    expect([second.confirmable, JSON.parse(second.payload).id]).toEqual([true, 2]);
    answer(second, 'reset');
    await eventually(() => expect(transport.tasks(device, 'sessionClosed')).toHaveLength(1));
    expect(transport.calls(device, 'delivered')).toEqual([0]);
  });

  test('of attributes, if non-confirmable, is checked every ten minutes', async () => {
    await start();
    await observe('attributes', { confirmable: false });
    const isChecked = async () => {
      await transport.push(device, { kind: 'attributeUpdate', updated: [], deleted: ['a'] });
      const notification = await next();
      if (notification.confirmable) answer(notification, 'ack');
      return notification.confirmable;
    };
    expect(await isChecked()).toBe(false);
    const { now } = Date;
    jest.spyOn(Date, 'now').mockImplementation(() => now() + 600_000);
    expect([await isChecked(), await isChecked()]).toEqual([true, false]);
  });
});
