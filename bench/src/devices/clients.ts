import { generate as coapPacket } from 'coap-packet';
import mqtt, { type Packet } from 'mqtt-packet';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { connect } from 'node:net';

// Lean clients, because they share the cores with the server.

/** Sends one payload, and resolves when it is acknowledged. */
export type Send = (payload: string) => Promise<unknown>;

export interface MqttClient {
  publish(topic: string, payload: string): Promise<void>;
  close(): void;
}

const CREATED = 0x41;
const COAP_TIMEOUT_MS = 10_000;
const agent = new Agent({ keepAlive: true });

/** MQTT 3.1.1, subscribed to calls, each of which it answers at once. */
export function connectMqtt(url: URL, username: string): Promise<MqttClient> {
  const socket = connect({ host: url.hostname, port: Number(url.port), noDelay: true });
  const send = (packet: Packet): void => void socket.write(mqtt.generate(packet));
  const plain = { cmd: 'publish', dup: false, retain: false } as const;
  const acks = new Map<number | undefined, (error?: Error) => void>();
  let lastId = 0;
  const client: MqttClient = {
    publish: (topic, payload) =>
      new Promise((resolve, reject) => {
        acks.set((lastId = (lastId % 0xffff) + 1), (error) => (error ? reject(error) : resolve()));
        send({ ...plain, topic, payload, qos: 1, messageId: lastId });
      }),
    close: () => void socket.destroy(),
  };
  return new Promise((resolve, reject) => {
    const parser = mqtt.parser().on('packet', (packet) => {
      if (packet.cmd === 'suback') resolve(client);
      if (packet.cmd === 'publish')
        send({
          ...plain,
          topic: packet.topic.replace('request', 'response'),
          payload: '{}',
          qos: 0,
        });
      if (packet.cmd !== 'puback') return;
      acks.get(packet.messageId)?.();
      acks.delete(packet.messageId);
    });
    socket.on('data', (bytes) => parser.parse(bytes)).on('error', reject);
    socket.on('close', () => {
      const error = new Error('The server closed a connection');
      for (const fail of [reject, ...acks.values()]) fail(error);
    });
    send({ cmd: 'connect', protocolVersion: 4, clientId: username, username, keepalive: 0 });
    send({
      cmd: 'subscribe',
      messageId: 1,
      subscriptions: [{ topic: 'v1/devices/me/rpc/request/+', qos: 0 }],
    });
  });
}

export function httpSender(url: string, headers: Record<string, string> = {}): Send {
  return (payload) =>
    new Promise((resolve, reject) => {
      request(url, { method: 'POST', agent, headers }, (response) => {
        if (response.statusCode === 200) response.on('end', resolve).resume();
        else reject(new Error(`The server answered ${String(response.statusCode)}`));
      })
        .on('error', reject)
        .end(payload);
    });
}

/** Confirmable, one request at a time. Its socket keeps no process alive. */
export function coapSender(url: URL, token: string): Send {
  const socket = createSocket('udp4').unref();
  const options = ['api', 'v1', token, 'telemetry'].map((part) => ({
    name: 'Uri-Path' as const,
    value: Buffer.from(part),
  }));
  const post = (packet: Parameters<typeof coapPacket>[0]): void =>
    socket.send(coapPacket(packet), Number(url.port), url.hostname);
  let messageId = 0;
  return async (payload) => {
    post({
      code: 'POST',
      confirmable: true,
      messageId: ++messageId & 0xffff,
      options,
      payload: Buffer.from(payload),
    });
    for (;;) {
      const [datagram] = (await once(socket, 'message', {
        signal: AbortSignal.timeout(COAP_TIMEOUT_MS),
      })) as [Buffer];
      // A slow response follows an empty acknowledgement, and wants one itself.
      if (datagram[1] === 0) continue;
      if ((datagram.readUInt8(0) & 0x30) === 0)
        post({ code: '0.00', ack: true, messageId: datagram.readUInt16BE(2) });
      if (datagram[1] !== CREATED) throw new Error('The server refused a CoAP upload');
      return;
    }
  };
}
