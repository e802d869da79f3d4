import mqtt from 'mqtt-packet';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { Sensor } from './sensor.js';

const TOPIC = 'v1/devices/me/telemetry';
const PUBLISH_QOS_1 = 0x32;
const PUBACK = 0x40;
const PUBACK_BYTES = 4;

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
  ) {
    socket.on('data', (bytes) => this.read(bytes));
    socket.on('close', () => this.onClose(new Error('The server closed a connection')));
  }

  static async connect(url: URL, id: string, token: string): Promise<MqttDevice> {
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
    return new MqttDevice(id, socket);
  }

  publish(): void {
    // ASCII and under 128 bytes, so the length takes one byte. The packet id is free again after each ack.
    const body = `\0${String.fromCharCode(TOPIC.length)}${TOPIC}\0\x01${JSON.stringify(this.sensor.next())}`;
    this.sentAt = performance.now();
    this.socket.write(String.fromCharCode(PUBLISH_QOS_1, body.length) + body, 'latin1');
  }

  close(): void {
    this.socket.destroy();
  }

  private read(bytes: Buffer): void {
    if (this.ackBytes === 0 && bytes[0] !== PUBACK) return this.close();
    this.ackBytes = (this.ackBytes + bytes.length) % PUBACK_BYTES;
    if (this.ackBytes === 0) this.onAck(this);
  }
}
