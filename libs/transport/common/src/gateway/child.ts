import { Fifo } from '@thornbill/runtime';
import type { Admission } from '../admission.js';
import type { Waiter } from '../intake-pauses.js';
import type { Downlink } from '../payloads/payload-format.js';
import type { Refusal } from '../refusals.js';
import type { DeviceSession, SessionOwner } from '../sessions/session.js';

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
  forget(child: Child): void;
}

/** One device behind a gateway. What the gateway sends for it waits, in order, until it can be taken. */
export class Child implements SessionOwner, Waiter {
  session: DeviceSession | undefined;
  heardAt = Date.now();
  private readonly steps = new Fifo<Step>();
  private awaitsAdmission = false;
  private isRunning = false;

  constructor(
    readonly name: string,
    private readonly parent: Parent,
  ) {}

  get isOver(): boolean {
    return this.session?.isOpen === false;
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
    while (steps.length > 0 && session.isOpen && !session.isStale && !this.awaitsAdmission) {
      this.awaitsAdmission = !parent.admission.admits(session.device);
      if (this.awaitsAdmission) parent.admission.wait(session.device, this);
      else steps.shift()?.run(session);
    }
    this.isRunning = false;
  }

  retry(): void {
    this.awaitsAdmission = false;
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
