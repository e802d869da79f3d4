import mqtt from 'mqtt-packet';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { type Reading, Sensor } from './sensor.js';

const TOPIC_FIELD = topicField('v1/devices/me/telemetry');
const PUBLISH_QOS_0 = 0x30;
const PUBLISH_QOS_1 = 0x32;
const PUBACK = 0x40;
const PUBACK_BYTES = 4;

/** Makes a reading into the payload, in ASCII. It keeps `counter`, by which stored messages are counted. */
export type Dressing = (reading: Reading) => { readonly counter: number };

/** An MQTT 3.1.1 device with one publish in flight. It is lean, because it shares the cores with the server. */
export class MqttDevice {
  readonly sensor = new Sensor();
  sentAt = 0;
  onAck: (device: MqttDevice) => void = () => undefined;
  onClose: (error: Error) => void = () => undefined;
  private ackBytes = 0;

  private constructor(
    readonly id: string,
    private readonly socket: Socket,
    private readonly dress: Dressing,
  ) {
    socket.on('data', (bytes) => this.read(bytes));
    socket.on('close', () => this.onClose(new Error('The server closed a connection')));
  }

  static async connect(
    url: URL,
    id: string,
    token: string,
    dress: Dressing = (reading) => reading,
  ): Promise<MqttDevice> {
    const socket = connect({ host: url.hostname, port: Number(url.port || 1883), noDelay: true });
    socket.write(
      mqtt.generate({
        cmd: 'connect',
        protocolVersion: 4,
        clientId: id,
        username: token,
        keepalive: 0,
      }),
    );
    socket.once('end', () => socket.destroy(new Error('The server closed a connection')));
    const [connack] = (await once(socket, 'data')) as [Buffer];
    if (connack[3] !== 0)
      throw new Error(`The server refused a device with code ${String(connack[3])}`);
    socket.on('error', () => undefined);
    return new MqttDevice(id, socket, dress);
  }

  publish(): void {
    this.sentAt = performance.now();
    // The packet id is free again after each ack.
    this.socket.write(this.packet(PUBLISH_QOS_1, '\0\x01'), 'latin1');
  }

  /** Publishes any ASCII text at QoS 1, and resolves once that is acknowledged. */
  send(topic: string, payload: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.onAck = () => resolve();
      this.onClose = reject;
      this.socket.write(packetOf(PUBLISH_QOS_1, `${topicField(topic)}\0\x01${payload}`), 'latin1');
    });
  }

  /** Publishes at QoS 0 as fast as the server reads, until closed. */
  flood(): void {
    const burst = Array.from({ length: 100 }, () => this.packet(PUBLISH_QOS_0, ''));
    this.socket.write(
      burst.join(''),
      'latin1',
      (error) => error ?? setImmediate(() => this.flood()),
    );
  }

  close(): void {
    this.socket.destroy();
  }

  private packet(header: number, packetId: string): string {
    return packetOf(
      header,
      TOPIC_FIELD + packetId + JSON.stringify(this.dress(this.sensor.next())),
    );
  }

  private read(bytes: Buffer): void {
    if (this.ackBytes === 0 && bytes[0] !== PUBACK) return this.close();
    this.ackBytes = (this.ackBytes + bytes.length) % PUBACK_BYTES;
    if (this.ackBytes === 0) this.onAck(this);
  }
}

function topicField(topic: string): string {
  return `\0${String.fromCharCode(topic.length)}${topic}`;
}

function packetOf(header: number, body: string): string {
  const prefix = [header];
  for (let rest = body.length; rest > 0; rest >>= 7)
    prefix.push(rest > 127 ? (rest & 127) | 128 : rest);
  return String.fromCharCode(...prefix) + body;
}
