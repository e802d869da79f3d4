import { Injectable } from '@nestjs/common';
import { generate, type OptionName, type ParsedPacket } from 'coap-packet';
import { randomInt } from 'node:crypto';
import type { RemoteInfo } from 'node:dgram';
import type { CoapRequest } from './coap-request.js';
import { type CoapResponse, unsigned } from './coap-response.js';
import type { DatagramGate } from './datagram-gate.js';

/** RFC 7252 §4.8. */
const ACK_TIMEOUT_MS = 2000;
const MAX_RETRANSMIT = 4;
/** How long a reset may take to answer a message that needs no acknowledgement. */
const RESET_WAIT_MS = 5000;

export type Verdict = 'acknowledged' | 'rejected' | 'unanswered';

/** Sends an observation's later responses, and tells what became of each, which the `coap` server does not. */
@Injectable()
export class Notifier {
  gate: DatagramGate | undefined;
  private lastId = randomInt(0x10000);
  private readonly waiting = new Map<string, (verdict: Verdict) => void>();

  send(
    { sender, token, isConfirmable }: Pick<CoapRequest, 'sender' | 'token' | 'isConfirmable'>,
    { code, options = {}, payload }: CoapResponse,
    onVerdict: (verdict: Verdict) => void,
  ): void {
    const messageId = (this.lastId = (this.lastId + 1) & 0xffff);
    const datagram = generate({
      code,
      messageId,
      token,
      confirmable: isConfirmable,
      payload,
      options: Object.entries(options).map(([name, value]) => ({
        name: name as OptionName,
        value: typeof value === 'number' ? unsigned(value) : value,
      })),
    });
    const key = keyOf(sender, messageId);
    let timer: NodeJS.Timeout;
    const settle = (verdict: Verdict): void => {
      clearTimeout(timer);
      this.waiting.delete(key);
      onVerdict(verdict);
    };
    const transmit = (retransmits: number, waitMs: number): void => {
      this.gate?.send(datagram, 0, datagram.length, sender.port, sender.address);
      timer = setTimeout(
        () => (retransmits === 0 ? settle('unanswered') : transmit(retransmits - 1, waitMs * 2)),
        waitMs,
      ).unref();
    };
    this.waiting.set(key, settle);
    if (isConfirmable) transmit(MAX_RETRANSMIT, ACK_TIMEOUT_MS * (1 + Math.random() / 2));
    else transmit(0, RESET_WAIT_MS);
  }

  /** Whether the acknowledgement or reset was for a notification. */
  take({ messageId, reset }: ParsedPacket, sender: RemoteInfo): boolean {
    const settle = this.waiting.get(keyOf(sender, messageId));
    settle?.(reset ? 'rejected' : 'acknowledged');
    return settle !== undefined;
  }
}

function keyOf({ address, port }: RemoteInfo, messageId: number): string {
  return `${address} ${port} ${messageId}`;
}
