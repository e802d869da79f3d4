import { Fifo } from '@thornbill/runtime';
import {
  type DeviceSession,
  type Downlink,
  expiryOf,
  type PushKind,
  type Refusal,
  type SessionOwner,
  type TransportService,
} from '@thornbill/transport-common';
import type { CoapRequest } from './coap-request.js';
import { type BlockDownloads, type CoapResponse, content, unsigned } from './coap-response.js';
import type { Notifier } from './notifier.js';

const MAX_HELD = 1000;
const SEQUENCE_MODULUS = 2 ** 24;
/** How long the next notification waits for the device to fetch the blocks of a large one. */
const BLOCK_WAIT_MS = 10_000;
/** A non-confirmable observer must show this often that it is still there (RFC 7641 §4.5). */
const CHECK_EVERY_MS = 600_000;

interface Observation {
  readonly request: CoapRequest;
  readonly held: Fifo<{
    readonly response: CoapResponse;
    readonly expiresAt: number;
    readonly acknowledged?: (() => void) | undefined;
  }>;
  checkedAt: number;
  /** Its first response, or a notification, is on its way. */
  isBusy: boolean;
  afterBlocks?: NodeJS.Timeout | undefined;
}

export interface ObserverParts {
  readonly service: TransportService;
  readonly notifier: Notifier;
  readonly downloads: BlockDownloads;
  forget(observer: Observer): void;
}

/** A device's observations (RFC 7641): one of each kind, sharing a session. */
export class Observer implements SessionOwner {
  readonly opened: Promise<DeviceSession>;
  private session: DeviceSession | undefined;
  private readonly observations = new Map<PushKind, Observation>();
  private failOpening: ((refusal: Refusal) => void) | undefined;
  private sleepTimer: NodeJS.Timeout | undefined;
  private isAsleep = false;
  private sequence = 0;

  constructor(
    readonly deviceId: string,
    token: string,
    address: string,
    private readonly parts: ObserverParts,
  ) {
    const { sessions } = parts.service;
    this.opened = new Promise((resolve, reject) => {
      this.failOpening = reject;
      sessions.open(sessions.accessBy('coap', token, address, true), this, (session) =>
        resolve((this.session = session)),
      );
    });
  }

  /** Notifications are held until `release`, so that none overtakes the first response. */
  add(kind: PushKind, request: CoapRequest): { release(): void } {
    const old = this.observations.get(kind);
    if (old !== undefined && !isSame(old.request, request)) this.sendFinalResponse(old);
    const observation: Observation = {
      request,
      held: new Fifo(),
      checkedAt: Date.now(),
      isBusy: true,
    };
    this.observations.set(kind, observation);
    return { release: () => this.sendNext(kind, observation) };
  }

  remove(kind: PushKind, request: CoapRequest): void {
    const observation = this.observations.get(kind);
    if (observation === undefined || !isSame(observation.request, request)) return;
    this.observations.delete(kind);
    if (this.observations.size === 0) this.close();
    else if (this.session) this.parts.service.sessions.subscribe(this.session, { [kind]: false });
  }

  /**
   * From the clock, so that it also rises for a device that registers again, after a restart or at
   * another transport (RFC 7641 §4.4). A client discards a notification with a lower number.
   */
  nextSequence(): Buffer {
    this.sequence = Math.max(this.sequence + 1, Date.now());
    return unsigned(this.sequence % SEQUENCE_MODULUS);
  }

  /** A device that saves power listens only for a while after each request. */
  wake(): void {
    const awakeMs = this.session?.device.awakeMs ?? 0;
    clearTimeout(this.sleepTimer);
    if (awakeMs > 0) this.sleepTimer = setTimeout(() => this.setAsleep(true), awakeMs);
    if (this.isAsleep) this.setAsleep(false);
  }

  onLastBlock(): void {
    for (const [kind, observation] of this.observations)
      if (observation.afterBlocks) this.sendNext(kind, observation);
  }

  close(refusal?: Refusal): void {
    if (refusal !== undefined) this.failOpening?.(refusal);
    clearTimeout(this.sleepTimer);
    for (const observation of this.observations.values()) this.sendFinalResponse(observation);
    this.observations.clear();
    if (this.session) this.parts.service.sessions.close(this.session);
    this.parts.forget(this);
  }

  proceed(): void {
    // Each request is authenticated by itself, so none waits for the session.
  }

  push(downlink: Downlink, acknowledged?: () => void): ReturnType<SessionOwner['push']> {
    const kind = downlink.kind === 'rpcPush' ? 'rpc' : 'attributes';
    const observation = this.observations.get(kind);
    if (observation === undefined || this.session === undefined) return 'dropped';
    const { request, held } = observation;
    if (held.length >= MAX_HELD) held.shift();
    const format = this.session.device.formats.downlink;
    held.push({
      response: content(request, format, format.write(downlink)),
      acknowledged,
      expiresAt: expiryOf(downlink),
    });
    if (!observation.isBusy) this.sendNext(kind, observation);
    return kind === 'rpc' || request.isConfirmable ? 'awaited' : 'written';
  }

  /** One at a time: each is a change and not the whole state, so none may overtake another. */
  private sendNext(kind: PushKind, observation: Observation): void {
    clearTimeout(observation.afterBlocks);
    observation.afterBlocks = undefined;
    const { request, held } = observation;
    while ((held.peek()?.expiresAt ?? Infinity) <= Date.now()) held.shift();
    const next =
      this.isAsleep || this.observations.get(kind) !== observation ? undefined : held.shift();
    observation.isBusy = next !== undefined;
    if (next === undefined) return;

    // Only an acknowledgement shows that a call was delivered.
    const isConfirmable =
      request.isConfirmable ||
      kind === 'rpc' ||
      Date.now() - observation.checkedAt >= CHECK_EVERY_MS;
    if (isConfirmable) observation.checkedAt = Date.now();
    const options = { ...next.response.options, Observe: this.nextSequence() };
    const response = this.parts.downloads.begin(request, { ...next.response, options });
    const hasBlocks = response.options?.Block2 !== undefined;
    const goOn = (): void => this.sendNext(kind, observation);
    if (hasBlocks) observation.afterBlocks = setTimeout(goOn, BLOCK_WAIT_MS).unref();
    this.parts.notifier.send({ ...request, isConfirmable }, response, (verdict) => {
      // A device that has registered again acknowledges an older notification, and discards it.
      if (this.observations.get(kind) !== observation) return;
      if (verdict === 'acknowledged' && isConfirmable) {
        next.acknowledged?.();
        if (!hasBlocks) goOn();
      } else if (verdict === 'rejected' || isConfirmable) {
        this.remove(kind, request);
      }
    });
    if (!isConfirmable && !hasBlocks) goOn();
  }

  private setAsleep(isAsleep: boolean): void {
    const {
      session,
      parts: { service },
    } = this;
    if (session === undefined) return;
    this.isAsleep = isAsleep;
    const body = new Map([['transportLog', `Info: Client is ${isAsleep ? 'sleeping' : 'awake'}!`]]);
    // A log line that finds no room is not worth waiting for.
    service.uploads.offer(
      session.device,
      { protocol: 'coap', kind: 'telemetry', body },
      { settle: () => undefined },
    );
    if (this.observations.has('rpc')) service.sessions.subscribe(session, { rpc: !isAsleep });
    for (const [kind, observation] of this.observations)
      if (!observation.isBusy) this.sendNext(kind, observation);
  }

  private sendFinalResponse({ request }: Observation): void {
    this.parts.notifier.send(request, { code: '2.02' }, () => undefined);
  }
}

function isSame(first: CoapRequest, second: CoapRequest): boolean {
  return (
    first.sender.address === second.sender.address &&
    first.sender.port === second.sender.port &&
    first.token.equals(second.token)
  );
}
