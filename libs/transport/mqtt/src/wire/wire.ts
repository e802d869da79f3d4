import type { Refusal } from '@thornbill/transport-common';
import type { Socket } from 'node:net';
import type { Reply } from '../topics/topic-handler.js';

export interface Connect {
  readonly clientId: string;
  readonly username?: string | undefined;
  readonly password?: Buffer | undefined;
  /** In seconds. */
  readonly keepalive?: number | undefined;
}

/** Why the server ends a connection. Undefined when the client asked for it. */
export type CloseReason = Refusal | 'stopping' | undefined;

/** What differs between MQTT versions: reading packets, and what a client can be told. */
export interface Wire {
  readonly hasProperties: boolean;
  /** How many unacknowledged publishes the client takes. */
  readonly receiveMaximum: number;
  /** Takes one whole packet, and reports it to the peer before returning, CONNECT aside. */
  read(packet: Buffer): void;
  /** Sends a CONNACK that accepts. */
  accept(): void;
  /** A PUBACK or PUBREC that refuses. Undefined if this version has none. */
  negativeAck(qos: number, messageId: number, refusal: Refusal): Buffer | undefined;
  /** Undefined if the client has said that it takes no packet so large. */
  encodePublish(reply: Reply, messageId: number | undefined): Buffer | undefined;
  /** Writes the last packet, if this version has one for the occasion. */
  close(closeReason: CloseReason): void;
}

/** The connection, as its wire sees it. */
export interface WirePeer {
  readonly socket: Pick<Socket, 'cork' | 'uncork'>;
  /** Of a whole packet from the client. */
  readonly maxPacketBytes: number;
  write(bytes: Buffer | string): void;
  onConnect(connect: Connect): void;
  /** The CONNACK is out, and the wire is ready for more packets. */
  onAccepted(): void;
  /** The QoS granted, or undefined for a filter that is refused. */
  onSubscribe(filter: string, qos: number, subscriptionId?: number): number | undefined;
  /** Whether there was such a subscription. */
  onUnsubscribe(filter: string): boolean;
  close(refusal: Refusal): void;
}

export const MAX_GRANTED_QOS = 1;
