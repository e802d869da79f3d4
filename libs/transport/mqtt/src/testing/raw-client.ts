import { eventually } from '@thornbill/runtime/testing/waiting';
import { generate, type IConnectPacket, type Packet, parser } from 'mqtt-packet';
import { connect, type Socket } from 'node:net';

export const TELEMETRY = 'v1/devices/me/telemetry';
export const VERSIONS = [3, 4, 5] as const;
export type Version = (typeof VERSIONS)[number];

/** Sends exactly the packets that it is told to, and keeps every one that comes. */
export class RawClient {
  static readonly all = new Set<RawClient>();
  readonly socket: Socket;
  readonly received: Packet[] = [];
  private taken = 0;

  constructor(
    port: number,
    private readonly version: Version,
  ) {
    const packets = parser({ protocolVersion: version });
    packets.on('packet', (packet) => this.received.push(packet));
    this.socket = connect({ port, host: '127.0.0.1', noDelay: true });
    this.socket.on('data', (chunk) => packets.parse(chunk)).on('error', () => {});
    RawClient.all.add(this);
  }

  static destroyAll() {
    for (const { socket } of RawClient.all) socket.destroy();
    RawClient.all.clear();
  }

  connectPacket(username: string | undefined, fields: Partial<IConnectPacket> = {}): Packet {
    const { version: protocolVersion } = this;
    const protocolId = protocolVersion === 3 ? 'MQIsdp' : 'MQTT';
    return { cmd: 'connect', protocolId, protocolVersion, clientId: 'same', username, ...fields };
  }

  encode(packets: (Packet | Buffer)[]) {
    const options = { protocolVersion: this.version };
    return Buffer.concat(packets.map((each) => ('cmd' in each ? generate(each, options) : each)));
  }

  /** In one write. */
  send(...packets: (Packet | Buffer)[]) {
    this.socket.write(this.encode(packets));
  }

  async take(count: number) {
    await eventually(() => {
      if (this.received.length < this.taken + count) throw new Error('Too few packets came');
    }, 10_000);
    return this.received.slice(this.taken, (this.taken += count));
  }

  async next() {
    return (await this.take(1))[0];
  }

  /** Once the server has closed the connection, the packets not yet taken. */
  async rest() {
    await eventually(() => {
      if (!this.socket.closed) throw new Error('The connection is still open');
    }, 10_000);
    return this.received.slice(this.taken);
  }

  /** Fails if any packet comes before the answer to a ping. */
  async expectNothing() {
    this.send({ cmd: 'pingreq' });
    expect(await this.next()).toMatchObject({ cmd: 'pingresp' });
  }

  /** What the server sends before it closes: in MQTT 5 a reason, in MQTT 3 nothing. */
  goodbye(reasonCode: number, reason: RegExp) {
    const properties = { reasonString: expect.stringMatching(reason) };
    return this.version === 5 ? [{ cmd: 'disconnect', reasonCode, properties }] : [];
  }
}

export async function connected(port: number, version: Version, token: string, fields = {}) {
  const client = new RawClient(port, version);
  client.send(client.connectPacket(token, fields));
  const code = version === 5 ? 'reasonCode' : 'returnCode';
  expect(await client.next()).toMatchObject({ cmd: 'connack', [code]: 0, sessionPresent: false });
  return client;
}

export function publish(messageId: number, payload: string, qos: 0 | 1 | 2 = 1, topic = TELEMETRY) {
  return { cmd: 'publish', topic, payload, qos, messageId, dup: false, retain: false } as const;
}

/** QoS 1 publishes with the ids 1 to `count`, each of `{"n":id}`. */
export function numbered(count: number, qos: 0 | 1 = 1) {
  return Array.from({ length: count }, (_, index) => publish(index + 1, `{"n":${index + 1}}`, qos));
}
