import { toError } from '@thornbill/model';
import type { Settings } from '@thornbill/runtime';
import {
  Refusal,
  type Session,
  type SessionOwner,
  type TransportService,
} from '@thornbill/transport-common';
import type { Aedes } from 'aedes';
import type { Socket } from 'node:net';
import { DeviceTopics } from './device-topics.js';
import { InboundPublishes, type PublishOwner } from './inbound-publishes.js';
import { chooseWire } from './wire/choose-wire.js';
import { PacketReader } from './wire/packet-reader.js';
import { Header, isPublish, messageIdOf, type Publish, readPublish } from './wire/packets.js';
import type { Connect, Farewell, Wire, WirePeer } from './wire/wire.js';

export const MAX_IN_FLIGHT = 100;
/** How long a client has to read the last packets and hang up. */
const LINGER_MS = 1000;

/** What all connections share. */
export interface MqttContext {
  readonly service: TransportService;
  readonly settings: Settings;
  readonly broker: Aedes;
  readonly limits: Buffer;
  onClosed(connection: MqttConnection): void;
}

/** One socket, in any MQTT version: when to read it, when to pause it, and when to close it. */
export class MqttConnection implements WirePeer, PublishOwner, SessionOwner {
  /** While `closing` it reads no more, and answers what it has taken. */
  private state: 'new' | 'connecting' | 'open' | 'closing' | 'closed' = 'new';
  private readonly reader: PacketReader;
  private readonly topics: DeviceTopics;
  private wire: Wire | undefined;
  private publishes: InboundPublishes | undefined;
  private session: Session | undefined;
  private farewell: Farewell;
  private isReading = false;
  private isPaused = false;
  private awaitsAdmission = false;
  private wasHeard = false;
  private quietSince = performance.now();
  private maxSilenceMs: number;

  constructor(
    readonly socket: Socket,
    private readonly context: MqttContext,
  ) {
    this.reader = new PacketReader(context.settings.NETTY_MAX_PAYLOAD_SIZE);
    this.topics = new DeviceTopics(context.service, context.limits);
    this.maxSilenceMs = context.settings.THORNBILL_MQTT_CONNECT_TIMEOUT_MS;
    const proceed = (): void => this.proceed();
    socket.on('data', (chunk: Buffer) => this.receive(chunk));
    socket.on('end', proceed).on('drain', proceed).on('close', proceed).on('error', proceed);
  }

  /** Does whatever can be done now. Called whenever something that it waited for has happened. */
  proceed(): void {
    if (this.isReading) return;
    this.isReading = true;
    try {
      this.readPackets();
    } catch (error) {
      // The packet parser throws on some bytes that it does not expect.
      this.close(
        error instanceof Refusal ? error : new Refusal('malformed', toError(error).message),
      );
    }
    this.isReading = false;
    if (this.state === 'closing' && !this.publishes?.size) this.finish();
  }

  retry(): void {
    this.awaitsAdmission = false;
    this.proceed();
  }

  close(farewell: Farewell): void {
    if (this.isOver) return;
    this.state = 'closing';
    this.farewell = farewell;
    if (farewell instanceof Refusal) this.record(farewell);
    this.proceed();
  }

  /** Called for all connections by one timer. Time spent waiting for the server is not silence. */
  closeIfSilent(now: number): void {
    if (this.wasHeard || this.isPaused || this.state === 'connecting' || this.publishes?.size) {
      this.wasHeard = false;
      this.quietSince = now;
    } else if (now - this.quietSince > this.maxSilenceMs) {
      const awaited = this.state === 'new' ? 'CONNECT' : 'packet';
      this.close(new Refusal('timeout', `No ${awaited} arrived in ${this.maxSilenceMs} ms`));
    }
  }

  write(bytes: Buffer | string): void {
    if (this.socket.writable) this.socket.write(bytes);
  }

  record(refusal: Refusal): void {
    const { refusals } = this.context.service;
    refusals.record('mqtt', refusal, this.socket.remoteAddress, this.session?.device);
  }

  onConnect({ clientId, username, password, keepalive = 0 }: Connect): void {
    const { service, settings } = this.context;
    this.maxSilenceMs = Math.max(
      keepalive * 1500,
      settings.TB_TRANSPORT_SESSIONS_INACTIVITY_TIMEOUT,
    );
    if (username === undefined && password === undefined) {
      const reason = clientId.trim() === '' ? 'noCredentials' : 'badClientId';
      this.close(new Refusal(reason, 'Send the access token as the user name'));
      return;
    }
    service.sessions.open('mqtt', username ?? '', this, (session) => {
      this.session = session;
      if (this.isOver) service.sessions.close(session);
      else this.wire?.accept();
    });
  }

  onAccepted(): void {
    if (this.state === 'connecting') this.state = 'open';
    this.proceed();
  }

  onSubscribe(filter: string, qos: number): number | undefined {
    return this.topics.subscribe(filter, qos);
  }

  onUnsubscribe(filter: string): boolean {
    return this.topics.unsubscribe(filter);
  }

  private get isOver(): boolean {
    return this.state === 'closing' || this.state === 'closed';
  }

  private receive(chunk: Buffer): void {
    if (this.state === 'closing') this.setPaused(true);
    if (this.isOver) return;
    this.reader.push(chunk);
    this.proceed();
  }

  private readPackets(): void {
    const { reader, socket } = this;
    while (!this.isOver) {
      const { header } = reader;
      const mustWait = header !== undefined && !this.mayRead(header);
      // What a client sent before it hung up is still taken, unless its socket is gone too.
      if (mustWait && !socket.destroyed) {
        this.setPaused(true);
        return;
      }
      const packet = header === undefined || mustWait ? undefined : reader.next();
      if (packet === undefined) {
        if (socket.destroyed || (socket.readableEnded && this.state !== 'connecting'))
          this.close(undefined);
        else this.setPaused(false);
        return;
      }
      this.wasHeard = true;
      this.handle(packet);
    }
  }

  private mayRead(header: number): boolean {
    const { session, publishes } = this;
    if (this.state === 'new') {
      // [MQTT-3.1.0-1]
      if (header !== Header.CONNECT)
        throw new Refusal('malformed', 'The first packet is not a CONNECT');
      return true;
    }
    if (this.state !== 'open' || !session || !publishes || this.socket.writableNeedDrain)
      return false;
    if (!isPublish(header)) return true;
    if (publishes.size >= MAX_IN_FLIGHT || session.isStale || this.awaitsAdmission) return false;
    const { admission } = this.context.service;
    if (admission.admits(session.device)) return true;
    this.awaitsAdmission = true;
    admission.wait(session.device, this);
    return false;
  }

  /** Publishes, their handshakes and the goodbye are alike in all versions. The wire reads the rest. */
  private handle(packet: Buffer): void {
    if (this.wire === undefined) {
      this.state = 'connecting';
      this.wire = chooseWire(packet, this.context.broker, this);
      this.publishes = new InboundPublishes(this, this.wire);
    }
    const header = packet.readUInt8(0);
    if (isPublish(header) && this.session) {
      this.takePublish(readPublish(packet, this.wire.hasProperties), this.session);
      return;
    }
    switch (header) {
      case Header.DISCONNECT:
        this.close(undefined);
        return;
      case Header.PUBREL:
        this.publishes?.release(messageIdOf(packet));
        return;
      case Header.PUBACK:
        // Nothing that is sent to a device is sent again, so nothing waits for this.
        return;
      case Header.PUBREC:
      case Header.PUBCOMP:
        throw new Refusal('malformed', 'Nothing was sent at QoS 2');
      default:
        this.wire.read(packet);
    }
  }

  private takePublish({ topic, payload, qos, messageId }: Publish, { device }: Session): void {
    const receipt = this.publishes?.add(qos, messageId, device.profile.ackInvalidPayloads);
    if (receipt !== undefined) this.topics.publish(device, topic, payload, receipt);
  }

  private setPaused(isPaused: boolean): void {
    if (isPaused === this.isPaused) return;
    this.isPaused = isPaused;
    if (isPaused) this.socket.pause();
    else this.socket.resume();
  }

  private finish(): void {
    const { socket, context } = this;
    this.state = 'closed';
    if (this.session !== undefined) context.service.sessions.close(this.session);
    this.wire?.close(this.farewell);
    context.onClosed(this);
    if (socket.destroyed) return;
    // Closing with input unread resets the connection, which can cost the client the last answers.
    socket.resume().end();
    const linger = setTimeout(() => socket.destroy(), LINGER_MS);
    socket.once('close', () => clearTimeout(linger));
  }
}
