import { readSettings } from '@thornbill/runtime';
import { httpEndpoint } from '@thornbill/runtime/testing/servers';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HttpClient } from './http-client.js';
import { NameResolver, resolveBySystem } from './name-resolver.js';
import { OutboundGuard } from './outbound-guard.js';

const [A, NO_SUCH_NAME] = [1, 3];
/** The last byte of each name's loopback address. */
const ZONE = { 'quick.test': 1, 'broker.test': 2, 'broker.test.svc.test': 3, 'a.b.test': 4 };
const folder = mkdtempSync(join(tmpdir(), 'thornbill-'));
const nameServer = createSocket('udp4');
/** By name and type, the answers for `slow-*` names, which wait until the test sends them. */
const withheld = new Map();
let resolver;

nameServer.on('message', (query, { port, address }) => {
  const labels = [];
  let end = 12;
  for (; query[end] > 0; end += query[end] + 1)
    labels.push(query.toString('latin1', end + 1, end + 1 + query[end]));
  const [name, type] = [labels.join('.').toLowerCase(), query.readUInt16BE(end + 1)];
  const isSlow = /^slow-\d+\.b\.test$/.test(name);
  const host = isSlow ? 1 : ZONE[name];
  const record =
    host && type === A ? [0xc0, 12, 0, A, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, host] : [];
  const header = [0x81, 0x80 | (host ? 0 : NO_SUCH_NAME), 0, 1, 0, record[0] ? 1 : 0, 0, 0, 0, 0];
  const answer = [...query.subarray(0, 2), ...header, ...query.subarray(12, end + 5), ...record];
  const send = () => nameServer.send(Buffer.from(answer), port, address);
  if (isSlow) withheld.set(`${name} ${type}`, send);
  else send();
});

beforeAll(async () => {
  writeFileSync(join(folder, 'hosts'), '127.0.0.9 box A.B.Test # quick.test\n::1 box\n');
  writeFileSync(join(folder, 'resolv.conf'), 'search none.test svc.test\noptions ndots:2\n');
  await once(nameServer.bind(0, '127.0.0.1'), 'listening');
  resolver = new NameResolver(folder, [`127.0.0.1:${nameServer.address().port}`]);
});
afterAll(() => {
  nameServer.close();
  rmSync(folder, { recursive: true });
});

test.each([
  ['box', ['127.0.0.9', '::1']],
  ['a.b.test', ['127.0.0.9']],
  ['a.b.test.', ['127.0.0.4']],
  ['quick.test', ['127.0.0.1']],
  ['broker.test', ['127.0.0.3']],
  ['broker.test.', ['127.0.0.2']],
])('%s resolves by the hosts file, the search domains and the server', async (name, expected) => {
  expect((await resolver.resolve(name)).map(({ address }) => address)).toEqual(expected);
});

test('an unknown name is an error that does not tell the search domains', async () => {
  await expect(resolver.resolve('gone.test')).rejects.toThrow(/found for gone\.test$/);
});

test("calls to slow names hold up neither the system's look-ups nor other calls", async () => {
  const endpoint = await httpEndpoint(() => [200]);
  const guard = new OutboundGuard(readSettings({ THORNBILL_OUTBOUND_ALLOW: '127.0.0.1' }));
  guard.resolver = resolver;
  const client = new HttpClient(guard);
  const statusOf = async (host) => {
    const url = new URL(`http://${host}:${endpoint.port}`);
    return (await client.request({ url, method: 'GET', headers: {} })).status;
  };
  try {
    const slow = Array.from({ length: 20 }, (_, n) => statusOf(`slow-${n}.b.test`));
    await eventually(() => expect(withheld.size).toBe(40));

    expect(await lookup('localhost', 4)).toMatchObject({ address: '127.0.0.1' });
    expect(await statusOf('quick.test')).toBe(200);
    expect(endpoint.requests).toHaveLength(1);
    for (const send of withheld.values()) send();
    expect(await Promise.all(slow)).toEqual(slow.map(() => 200));
  } finally {
    await Promise.all([client.close(), endpoint.close()]);
  }
});

test("simultaneous calls to one of the operator's names share one look-up", async () => {
  const [first, second] = await Promise.all(['localhost', 'localhost'].map(resolveBySystem));

  expect(first).toContainEqual({ address: '127.0.0.1', family: 4 });
  expect(second).toBe(first);
  expect(await resolveBySystem('localhost')).not.toBe(first);
});
