import type { Protocol } from '@thornbill/model';
import { Fifo } from '@thornbill/runtime';
import type { Admission } from '../admission.js';
import type { Device } from '../device.js';
import type { Waiter } from '../intake-pauses.js';
import type { Downlink } from '../payloads/payload-format.js';
import { type Refusal, toRefusal } from '../refusals.js';
import type { Access, DeviceSession, SessionOwner } from '../sessions/session.js';

export interface Step {
  run(session: DeviceSession): void;
  fail(refusal: Refusal): void;
}

export interface Parent {
  readonly admission: Admission;
  push(
    child: string,
    downlink: Downlink,
    acknowledged?: () => void,
  ): ReturnType<SessionOwner['push']>;
  find(child: Child, known: Device | undefined): Promise<Device>;
  /** Joins an outdated session to its profile and tenant as they are now. Never rejects. */
  catchUp(session: DeviceSession): Promise<void>;
  forget(child: Child): void;
}

/** One device behind a gateway. What the gateway sends for it waits, in order, until it can be taken. */
export class Child implements Access, SessionOwner, Waiter {
  session: DeviceSession | undefined = undefined;
  heardAt = Date.now();
  private readonly steps = new Fifo<Step>();
  private isWaiting = false;
  private isRunning = false;

  constructor(
    readonly name: string,
    /** The name of its profile, in case it has to be made. */
    readonly type: string,
    private readonly parent: Parent,
  ) {}

  get protocol(): Protocol {
    return 'mqtt';
  }

  get isConnection(): boolean {
    return true;
  }

  get isOver(): boolean {
    return this.session?.isOpen === false;
  }

  find(known?: Device): Promise<Device | Refusal> {
    return this.parent.find(this, known).catch(toRefusal);
  }

  add(step: Step): void {
    this.heardAt = Date.now();
    this.steps.push(step);
    this.proceed();
  }

  proceed(): void {
    const { session, steps, parent } = this;
    if (session === undefined || this.isRunning) return;
    this.isRunning = true;
    while (steps.length > 0 && session.isOpen && !session.isStale && !this.isWaiting) {
      this.isWaiting = session.isOutdated || !parent.admission.admits(session.device);
      if (!this.isWaiting) steps.shift()?.run(session);
      else if (session.isOutdated) void parent.catchUp(session).then(() => this.retry());
      else parent.admission.wait(session.device, this);
    }
    this.isRunning = false;
  }

  retry(): void {
    this.isWaiting = false;
    this.proceed();
  }

  close(refusal: Refusal): void {
    this.parent.forget(this);
    while (this.steps.length > 0) this.steps.shift()?.fail(refusal);
  }

  push(downlink: Downlink, acknowledged?: () => void): ReturnType<SessionOwner['push']> {
    return this.parent.push(this.session?.device.name ?? this.name, downlink, acknowledged);
  }
}
