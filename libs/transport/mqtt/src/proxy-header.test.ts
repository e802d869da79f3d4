import { eventually } from '@thornbill/runtime/testing/waiting';
import { startTransport } from '@thornbill/transport-common/testing';
import { MqttTransportModule } from './mqtt-transport.module.js';
import { publish, RawClient } from './testing/raw-client.js';

const v2 = (rest: string) => Buffer.from(`0d0a0d0a000d0a515549540a${rest}`, 'hex');
let transport;

afterEach(() => (RawClient.destroyAll(), transport.stop()));

test.each([
  ['version 1', Buffer.from('PROXY TCP4 192.0.2.7 192.0.2.1 5000 1883\r\n'), '192.0.2.7'],
  ['version 2', v2('2111000cc0000208c00002011388075b'), '192.0.2.8'],
  [
    'version 2 and IPv6',
    v2(`21210024${'20010db8'.padEnd(31, '0')}9${'0'.repeat(40)}`),
    '2001:db8::9',
  ],
  ["the proxy's own", v2('20000000'), '127.0.0.1'],
])('a header of %s gives the address, however it is cut', async (_name, header, address) => {
  transport = await startTransport(MqttTransportModule, { MQTT_PROXY_PROTOCOL_ENABLED: 'true' });
  const client = new RawClient(transport.port('mqtt'), 5);
  await new Promise((resolve) => client.socket.write(header.subarray(0, 9), resolve));
  client.send(
    header.subarray(9),
    client.connectPacket(transport.core.addDevice().token),
    publish(1, 'no object'),
  );
  expect(await client.take(2)).toMatchObject([
    { cmd: 'connack', reasonCode: 0 },
    { reasonCode: 0x99 },
  ]);
  await eventually(() => expect(transport.logged.join()).toContain(`"address":"${address}"`));
});

test('a connection without a header is closed', async () => {
  transport = await startTransport(MqttTransportModule, { MQTT_PROXY_PROTOCOL_ENABLED: 'true' });
  const client = new RawClient(transport.port('mqtt'), 5);
  client.send(client.connectPacket(transport.core.addDevice().token));
  expect(await client.rest()).toEqual([]);
});
