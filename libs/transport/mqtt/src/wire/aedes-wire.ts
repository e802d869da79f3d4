import { Refusal, type RefusalReason } from '@thornbill/transport-common';
import { Aedes, type AuthenticateError, type Client, type Connection } from 'aedes';
import { generate, type Packet, type Parser } from 'mqtt-packet';
import { EventEmitter } from 'node:events';
import type { Reply } from '../topics/topic-handler.js';
import { publishOf } from './packets.js';
import {
  type Connect,
  type CloseReason,
  MAX_GRANTED_QOS,
  type Wire,
  type WirePeer,
} from './wire.js';

const SERVER_UNAVAILABLE = 3;
const RETURN_CODES: Partial<Record<RefusalReason, number>> = {
  badClientId: 2,
  badToken: 5,
  noCredentials: 5,
  revoked: 5,
};

type Verdict = (error: AuthenticateError | null, success: boolean) => void;

/** The device API is not a broker: nothing published reaches a subscriber. */
const NO_ROUTING = {
  on: (_topic: string, _listener: unknown, done?: () => void) => done?.(),
  removeListener: (_topic: string, _listener: unknown, done?: () => void) => done?.(),
  emit: (_packet: unknown, done?: () => void) => done?.(),
  close: (done: () => void) => done(),
};

/** Keeps no register of clients, so that equal client ids cannot evict each other. */
class DeviceBroker extends Aedes {
  registerClient(): void {
    // The server knows its connections.
  }
}

export async function startAedes(): Promise<Aedes> {
  const broker = new DeviceBroker({
    mq: NO_ROUTING,
    preConnect(client, packet, done) {
      const { clientId, username, password, keepalive } = packet;
      pipeOf(client).connect = { clientId, username, password, keepalive };
      // No state outlives a connection, wills are ignored, and the connection times its own silence.
      Object.assign(packet, { clean: true, will: undefined, keepalive: 0 });
      done(null, true);
    },
    authenticate(client, _username, _password, verdict) {
      const pipe = pipeOf(client);
      pipe.verdict = verdict;
      if (pipe.connect !== undefined) pipe.peer.onConnect(pipe.connect);
      pipe.connect = undefined;
    },
    authorizeSubscribe(client, subscription, done) {
      const granted = pipeOf(client).peer.onSubscribe(subscription.topic, subscription.qos);
      done(null, granted === undefined ? null : subscription);
    },
  });
  broker.on('unsubscribe', (filters, client) => {
    for (const filter of filters) pipeOf(client).peer.onUnsubscribe(filter);
  });
  broker.on('clientReady', (client) => pipeOf(client).peer.onAccepted());
  await broker.listen();
  return broker;
}

/** MQTT 3.1 and 3.1.1. */
export class AedesWire implements Wire {
  readonly hasProperties = false;
  readonly receiveMaximum = Infinity;
  private readonly pipe: Pipe;
  private readonly client: Client;

  constructor(broker: Aedes, peer: WirePeer) {
    this.pipe = new Pipe(peer);
    this.client = broker.handle(this.pipe as unknown as Connection);
    // aedes fixes the granted QoS before it calls any hook.
    (this.client as Client & { _parser: Parser })._parser.prependListener('packet', lowerQos);
  }

  read(packet: Buffer): void {
    this.pipe.offer(packet);
  }

  accept(): void {
    this.pipe.decide(null);
  }

  negativeAck(): undefined {
    return undefined;
  }

  /** Not through aedes, which would choose the packet id and keep the packet. */
  encodePublish(reply: Reply, messageId: number | undefined): Buffer {
    return generate(publishOf(reply, messageId));
  }

  close(closeReason: CloseReason): void {
    if (this.pipe.verdict !== undefined) {
      const code = closeReason instanceof Refusal ? RETURN_CODES[closeReason.reason] : undefined;
      const error = Object.assign(new Error('Refused'), { returnCode: code ?? SERVER_UNAVAILABLE });
      this.pipe.decide(error);
    }
    // The connection is closing already, and need not hear of it from aedes.
    this.pipe.destroyed = true;
    this.client.close();
  }
}

/** What aedes takes for a socket. It yields whole packets, and cannot close the real one. */
class Pipe extends EventEmitter {
  connect: Connect | undefined;
  verdict: Verdict | undefined;
  destroyed = false;
  private packet: Buffer | null = null;

  constructor(readonly peer: WirePeer) {
    super();
  }

  offer(packet: Buffer): void {
    this.packet = packet;
    this.emit('readable');
  }

  decide(error: AuthenticateError | null): void {
    const { verdict } = this;
    this.verdict = undefined;
    verdict?.(error, error === null);
  }

  read(): Buffer | null {
    const { packet } = this;
    this.packet = null;
    return packet;
  }

  /** Never full: the connection stops reading from a client that does not read. */
  write(bytes: Buffer | string): boolean {
    this.peer.write(bytes);
    return true;
  }

  cork(): void {
    this.peer.socket.cork();
  }

  uncork(): void {
    this.peer.socket.uncork();
  }

  destroy(error?: Error): void {
    if (this.destroyed) return;
    this.destroyed = true;
    this.peer.close(new Refusal('malformed', error?.message ?? 'Unexpected packet'));
  }
}

function pipeOf(client: Client): Pipe {
  return client.conn as unknown as Pipe;
}

function lowerQos(packet: Packet): void {
  if (packet.cmd !== 'subscribe') return;
  for (const each of packet.subscriptions)
    if (each.qos > MAX_GRANTED_QOS) each.qos = MAX_GRANTED_QOS;
}
