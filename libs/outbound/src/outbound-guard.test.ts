import { readSettings } from '@thornbill/runtime';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { httpEndpoint, listening } from '@thornbill/runtime/testing/servers';
import { createServer } from 'node:net';
import { HttpClient, httpUrl } from './http-client.js';
import { OutboundGuard, RefusedAddressError } from './outbound-guard.js';

/** Its names resolve as `addresses` says, so that nothing is asked of the network. */
function guardOf(allowed = '', addresses = () => ['127.0.0.1']) {
  const guard = new OutboundGuard(readSettings({ THORNBILL_OUTBOUND_ALLOW: allowed }));
  guard.resolver.resolve = guard.resolveListed = async () =>
    addresses().map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  return guard;
}

const resolved = (guard, name) =>
  new Promise((resolve) =>
    guard.lookup(name, { all: true }, (error, found) =>
      resolve(error ?? found.map(({ address }) => address)),
    ),
  );

// prettier-ignore
test.each([
  '127.0.0.1', '127.255.0.1', '0.0.0.0', '0.1.2.3', '10.0.0.1', '172.16.0.1', '172.31.255.255', '192.168.1.1',
  '169.254.169.254', '100.64.0.1', '100.100.100.200', '192.0.0.1', '198.18.0.1', '224.0.0.1', '240.0.0.1',
  '255.255.255.255', '::', '::1', '[::1]', 'fe80::1', 'fe80::1%eth0', 'fc00::1', 'fd00:ec2::254', 'fec0::1', 'ff02::1',
  '::ffff:127.0.0.1', '::ffff:a9fe:a9fe', '::7f00:1', '64:ff9b::a00:1', '64:ff9b:1::1', '2002:7f00:1::', '2001::1',
  '168.63.129.16', '::ffff:168.63.129.16', '64:ff9b::a83f:8110',
])('%s is refused by default, with the name of the setting', (address) => {
  expect(() => guardOf().destination(address, 80)).toThrow('THORNBILL_OUTBOUND_ALLOW');
});

test.each(['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::808:808'])(
  '%s is public',
  (address) => expect(guardOf().permits(address)).toBe(true),
);

test('the operator permits addresses and ranges, and nothing beside them', () => {
  const guard = guardOf('10.1.0.0/16, 192.168.0.5 fd00::/8');
  const verdicts = (addresses) => addresses.map((address) => guard.permits(address));
  expect(verdicts(['10.1.9.9', '::ffff:10.1.0.1', '192.168.0.5', 'fd12::1'])).not.toContain(false);
  expect(verdicts(['10.2.0.1', '192.168.0.6', 'fc00::1', '127.0.0.1'])).not.toContain(true);
});

test.each(['10.0.0.0/33', 'broker:1883', 'http://broker', '10.0.0', '*', 'broker/8'])(
  'the setting %s is refused at start',
  (entry) => expect(() => guardOf(entry)).toThrow('THORNBILL_OUTBOUND_ALLOW must list'),
);

test('a name keeps only its permitted addresses, unless it is listed itself', async () => {
  const guard = guardOf('Broker.Internal', () => ['10.0.0.1', '8.8.8.8', '::1']);
  expect(await resolved(guard, 'mixed.test')).toEqual(['8.8.8.8']);
  expect(await resolved(guard, 'broker.internal')).toHaveLength(3);
  expect(await resolved(guardOf(), 'private.test')).toBeInstanceOf(RefusedAddressError);
});

test('HTTP reaches a refused address by no spelling, name, redirect or proxy', async () => {
  const refused = await httpEndpoint(() => [200]);
  const listed = await httpEndpoint(() => [302, '', { Location: refused.url }]);
  const guard = guardOf('listed.test');
  const get = async (url, proxy?) => {
    const client = new HttpClient(guard, { proxy: proxy && { url: new URL(proxy) } });
    return client
      .request({ url: httpUrl(url), method: 'GET', headers: {} })
      .finally(() => client.close());
  };
  try {
    for (const host of [
      '127.0.0.1',
      '2130706433',
      '0x7f.1',
      '127.1',
      '[::ffff:127.0.0.1]',
      'other.test',
    ]) {
      const url = `http://${host}:${refused.port}`;
      await expect(get(url)).rejects.toThrow('THORNBILL_OUTBOUND_ALLOW');
      await expect(get('http://listed.test', url)).rejects.toThrow('THORNBILL_OUTBOUND_ALLOW');
    }
    await expect(get(refused.url, `http://listed.test:${listed.port}`)).rejects.toThrow(
      RefusedAddressError,
    );
    expect((await get(`http://listed.test:${listed.port}`)).status).toBe(302);
    expect(refused.sockets).toEqual([]);
  } finally {
    await Promise.all([refused.close(), listed.close()]);
  }
});

test('a broker that floods its client loses the connection', async () => {
  const broker = await listening(
    createServer((socket) => socket.write(Buffer.alloc(17 * 1024 * 1024))),
  );
  let failure;
  guardOf('127.0.0.1')
    .connectToBroker('127.0.0.1', broker.port)
    .on('error', (error) => (failure = error));
  await eventually(() => expect(failure.message).toBe('The broker sends too much')).finally(
    broker.close,
  );
});
