import { Injectable } from '@nestjs/common';
import { BadInputError, QuotaSpentError, TooLargeError } from '@thornbill/model';
import { type Log, Logger, Metrics, throttledWarning } from '@thornbill/runtime';
import type { Device, Protocol } from './device.js';

/** Each protocol maps these to its own result codes. */
export type RefusalReason =
  | 'noCredentials'
  | 'badClientId'
  | 'badToken'
  | 'wrongTransport'
  | 'revoked'
  | 'quotaSpent'
  | 'badPayload'
  | 'tooLarge'
  | 'malformed'
  | 'unknownEndpoint'
  | 'unsupported'
  | 'timeout'
  | 'busy'
  | 'unavailable';

/** The message is for the device to read. It never holds a token, nor an internal error. */
export class Refusal extends Error {
  constructor(
    readonly reason: RefusalReason,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof QuotaSpentError) return new Refusal('quotaSpent', error.message);
  if (error instanceof TooLargeError) return new Refusal('tooLarge', error.message);
  if (error instanceof BadInputError) return new Refusal('badPayload', error.message);
  return new Refusal('unavailable', 'The server is unavailable. Try again later', { cause: error });
}

export function payloadTooLarge(limitBytes: number): Refusal {
  return new Refusal('tooLarge', `Payload size exceeds the limit of ${limitBytes} bytes`);
}

/** Counts every refusal, and logs a few of each kind. */
@Injectable()
export class Refusals {
  private readonly warn: Log;

  constructor(
    private readonly metrics: Metrics,
    logger: Logger,
  ) {
    this.warn = throttledWarning(logger);
  }

  record(protocol: Protocol, refusal: Refusal, address: string | undefined, device?: Device): void {
    const { reason, message, cause } = refusal;
    this.metrics.counter('transport_refusals_total', 'Device packets and requests refused.', {
      protocol,
      reason,
    }).count++;
    this.warn(
      { detail: message, err: cause, address, tenantId: device?.tenantId, deviceId: device?.id },
      `Refused a device on ${protocol}: ${reason}`,
    );
  }
}
