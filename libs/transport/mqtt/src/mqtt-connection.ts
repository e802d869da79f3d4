import { toError } from '@thornbill/model';
import { type Settings, SMALL_BODY_BYTES } from '@thornbill/runtime';
import {
  type Downlink,
  type Receipt,
  Refusal,
  type DeviceSession,
  type SessionOwner,
  type TransportService,
} from '@thornbill/transport-common';
import type { Aedes } from 'aedes';
import type { Socket } from 'node:net';
import { asksForProvisioning, credentialsOf } from './credentials.js';
import { InboundPublishes, type PublishOwner } from './inbound-publishes.js';
import { OutboundPublishes } from './outbound-publishes.js';
import { DeviceTopics, MAX_IN_FLIGHT } from './topics/device-topics.js';
import { ProvisioningTopics } from './topics/provisioning-topics.js';
import type { ConnectionPort, Reply, TopicHandler } from './topics/topic-handler.js';
import { chooseWire } from './wire/choose-wire.js';
import { PacketReader } from './wire/packet-reader.js';
import {
  Header,
  isPositive,
  isPublish,
  messageIdOf,
  type Publish,
  readPublish,
} from './wire/packets.js';
import type { Connect, CloseReason, Wire, WirePeer } from './wire/wire.js';

/** A client that leaves this much unread is sent no more. */
const MAX_UNREAD_BYTES = 16 * 1024 * 1024;
/** With its type and its length, a packet of the default limit is this large. */
const SMALL_PACKET_BYTES = SMALL_BODY_BYTES + 5;
/** How long a client has to read the last packets and hang up. */
const LINGER_MS = 1000;

/** What all connections share. */
export interface MqttContext {
  readonly service: TransportService;
  readonly settings: Settings;
  readonly broker: Aedes;
  onClosed(connection: MqttConnection): void;
}

/** One socket, in any MQTT version: when to read it, when to pause it, and when to close it. */
export class MqttConnection implements WirePeer, PublishOwner, SessionOwner, ConnectionPort {
  /** While `closing` it reads no more, and answers what it has taken. */
  private state: 'new' | 'connecting' | 'open' | 'closing' | 'closed' = 'new';
  private readonly reader: PacketReader;
  private topics: TopicHandler | undefined;
  private deviceTopics: DeviceTopics | undefined;
  private outbound: OutboundPublishes | undefined;
  private wire: Wire | undefined;
  private publishes: InboundPublishes | undefined;
  private session: DeviceSession | undefined;
  private closeReason: CloseReason;
  private isReading = false;
  private isPaused = false;
  private awaitsAdmission = false;
  /** The memory for a large packet that is arriving. */
  private reservation: { isGranted: boolean; readonly release: () => void } | undefined;
  private wasHeard = false;
  private quietSince = performance.now();
  private maxSilenceMs: number;

  constructor(
    readonly socket: Socket,
    readonly address: string | undefined,
    private readonly context: MqttContext,
  ) {
    this.reader = new PacketReader(context.settings.NETTY_MAX_PAYLOAD_SIZE);
    this.maxSilenceMs = context.settings.THORNBILL_MQTT_CONNECT_TIMEOUT_MS;
    const proceed = (): void => this.proceed();
    socket.on('data', (chunk: Buffer) => this.receive(chunk));
    socket.on('end', proceed).on('drain', proceed).on('close', proceed).on('error', proceed);
  }

  /** Does whatever can be done now. Called whenever something that it waited for has happened. */
  proceed(): void {
    if (this.isReading) return;
    this.isReading = true;
    this.deviceTopics?.gateway?.followChange();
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

  close(closeReason: CloseReason): void {
    if (this.isOver) return;
    this.state = 'closing';
    this.closeReason = closeReason;
    if (closeReason instanceof Refusal) this.record(closeReason);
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

  send(reply: Reply, acknowledged?: () => void): boolean {
    if (this.wire === undefined || this.state === 'closed') return false;
    const outbound = (this.outbound ??= new OutboundPublishes(this.wire, this));
    if (outbound.isFull || this.socket.writableLength + outbound.waitingBytes > MAX_UNREAD_BYTES) {
      this.close(new Refusal('busy', 'The client does not read what it is sent'));
      return false;
    }
    return outbound.send(reply, acknowledged);
  }

  holdOutput(): () => void {
    this.socket.cork();
    return () => this.socket.uncork();
  }

  push(downlink: Downlink, acknowledged?: () => void): ReturnType<SessionOwner['push']> {
    return this.deviceTopics?.push(downlink, acknowledged) ?? 'dropped';
  }

  record(refusal: Refusal): void {
    const { refusals } = this.context.service;
    refusals.record('mqtt', refusal, this.address, this.session?.device);
  }

  keep(publish: Publish, cause: Refusal, receipt: Receipt): void {
    if (this.session === undefined) receipt.settle(new Refusal('forbidden', cause.message));
    else this.context.service.refusedPayloads.keep(this.session.device, publish, cause, receipt);
  }

  onConnect(connect: Connect): void {
    const { service, settings } = this.context;
    this.maxSilenceMs = Math.max(
      (connect.keepalive ?? 0) * 1500,
      settings.TB_TRANSPORT_SESSIONS_INACTIVITY_TIMEOUT,
    );
    if (asksForProvisioning(connect)) {
      this.topics = new ProvisioningTopics(service, this);
      this.wire?.accept();
      return;
    }
    const access = service.sessions.accessBy(
      'mqtt',
      credentialsOf(this.socket, connect),
      this.address,
      true,
    );
    service.sessions.open(access, this, (session) => {
      this.session = session;
      this.topics = this.deviceTopics = new DeviceTopics(
        service,
        session,
        this,
        this.wire?.hasProperties ?? false,
      );
      if (this.isOver) service.sessions.close(session);
      else this.wire?.accept();
    });
  }

  onAccepted(): void {
    if (this.state === 'connecting') this.state = 'open';
    this.proceed();
  }

  onSubscribe(filter: string, qos: number, id?: number): number | undefined {
    return this.topics?.subscribe(filter, { qos: qos === 0 ? 0 : 1, id });
  }

  onUnsubscribe(filter: string): boolean {
    return this.topics?.unsubscribe(filter) ?? false;
  }

  get maxPacketBytes(): number {
    return this.reader.maxPacketBytes;
  }

  get isOver(): boolean {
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
        else this.setPaused(!this.hasRoomFor(reader.awaitedSize));
        return;
      }
      if (this.reservation !== undefined) this.endReservation();
      this.wasHeard = true;
      this.handle(packet);
    }
  }

  private hasRoomFor(packetBytes: number): boolean {
    if (packetBytes <= SMALL_PACKET_BYTES) return true;
    if (this.reservation !== undefined) return this.reservation.isGranted;
    const owner = this.session?.device.tenantId ?? '';
    const reservation = {
      isGranted: false,
      release: this.context.service.admission.bodies.reserve(owner, packetBytes, () => {
        reservation.isGranted = true;
        this.proceed();
      }),
    };
    this.reservation = reservation;
    return false;
  }

  private endReservation(): void {
    this.reservation?.release();
    this.reservation = undefined;
  }

  private mayRead(header: number): boolean {
    const { session, publishes } = this;
    if (this.state === 'new') {
      // [MQTT-3.1.0-1]
      if (header !== Header.CONNECT)
        throw new Refusal('malformed', 'The first packet is not a CONNECT');
      return true;
    }
    if (this.state !== 'open' || !publishes || this.socket.writableNeedDrain) return false;
    if (!isPublish(header)) return true;
    if (publishes.size >= MAX_IN_FLIGHT || session?.isStale || this.awaitsAdmission) return false;
    if (session === undefined) return true;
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
    if (this.session !== undefined && header !== Header.DISCONNECT) {
      const now = Date.now();
      this.context.service.core.noteActivity(this.session.device, now);
      this.deviceTopics?.gateway?.noteActivity(now);
    }
    if (isPublish(header)) {
      this.takePublish(readPublish(packet, this.wire.hasProperties));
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
        this.outbound?.acknowledge(messageIdOf(packet), isPositive(packet));
        return;
      case Header.PUBREC:
      case Header.PUBCOMP:
        throw new Refusal('malformed', 'Nothing was sent at QoS 2');
      default:
        this.wire.read(packet);
    }
  }

  private takePublish(publish: Publish): void {
    const receipt = this.publishes?.add(publish, this.session?.device);
    if (receipt !== undefined) this.topics?.publish(publish.topic, publish.payload, receipt);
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
    this.endReservation();
    if (this.session !== undefined) context.service.sessions.close(this.session);
    this.topics?.close?.();
    this.wire?.close(this.closeReason);
    context.onClosed(this);
    if (socket.destroyed) return;
    // Closing with input unread resets the connection, which can cost the client the last answers.
    socket.resume().end();
    const linger = setTimeout(() => socket.destroy(), LINGER_MS);
    socket.once('close', () => clearTimeout(linger));
  }
}
