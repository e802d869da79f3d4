import { Refusal } from '@thornbill/transport-common';
import type { Aedes } from 'aedes';
import { generate } from 'mqtt-packet';
import { AedesWire } from './aedes-wire.js';
import { Mqtt5Wire } from './mqtt5-wire.js';
import { bodyOf } from './packets.js';
import type { Wire, WirePeer } from './wire.js';

const UNACCEPTABLE_VERSION = generate({ cmd: 'connack', returnCode: 1, sessionPresent: false });
/** Bridges set it on top of their protocol level. */
const BRIDGE_BIT = 0x80;

/** By the protocol level, which follows the protocol's name in a CONNECT. Throws if it is unknown. */
export function chooseWire(connect: Buffer, broker: Aedes, peer: WirePeer): Wire {
  const body = bodyOf(connect);
  const byte = body.length < 2 ? undefined : body[2 + body.readUInt16BE(0)];
  if (byte === undefined) throw new Refusal('malformed', 'The CONNECT packet is too short');
  const level = byte & ~BRIDGE_BIT;
  if (level === 3 || level === 4) return new AedesWire(broker, peer);
  if (level === 5) return new Mqtt5Wire(peer);
  // [MQTT-3.1.2-2]
  peer.write(UNACCEPTABLE_VERSION);
  throw new Refusal('malformed', `Unknown MQTT protocol level ${level}`);
}
