import { Injectable } from '@nestjs/common';
import { ServiceBus, Queue } from '@thornbill/queue';
import { BodyBudget, Fifo, Jobs, Metrics, Settings } from '@thornbill/runtime';
import { CoreLink } from './core-link.js';
import type { Device } from './device.js';
import { IntakePauses, type Waiter } from './intake-pauses.js';
import { Refusal } from './refusals.js';

export function serverBusy(): Refusal {
  return new Refusal('busy', 'The server has too much unprocessed data. Try again later');
}

/** Takes no new uploads while too many await their write, their partition is full, or the rule engine has paused them. */
@Injectable()
export class Admission {
  /** For large payloads that are still arriving. */
  readonly bodies: BodyBudget;
  private pendingBytes = 0;
  private readonly maxPendingBytes: number;
  private readonly waitingForMemory = new Fifo<Waiter>();
  private readonly waitingForPartition = new Map<string, Waiter[]>();
  private readonly pauses = new IntakePauses();
  /** We are not reading them, so their silence is ours. */
  private readonly keptWaiting = new Map<Waiter, Device>();

  constructor(
    private readonly queue: Queue,
    private readonly core: CoreLink,
    bus: ServiceBus,
    jobs: Jobs,
    settings: Settings,
    metrics: Metrics,
  ) {
    this.bodies = new BodyBudget(settings.THORNBILL_TRANSPORT_MAX_RECEIVING_BYTES);
    this.maxPendingBytes = settings.THORNBILL_TRANSPORT_MAX_PENDING_BYTES;
    bus.on('intakePaused', ({ ids }) => {
      for (const id of ids) this.pauses.renew(id);
    });
    jobs.add({
      name: 'waiting devices',
      periodMs: settings.TB_TRANSPORT_SESSIONS_REPORT_TIMEOUT,
      scope: 'process',
      run: () => this.noteWaiting(),
    });
    metrics.gauge('transport_pending_bytes', 'Memory held by uploads not yet durable.', [], () => [
      [{}, this.pendingBytes],
    ]);
  }

  admits(device: Device): boolean {
    return (
      this.pendingBytes < this.maxPendingBytes &&
      this.queue.hasRoom(device.topic.name) &&
      this.pauses.of(device) === undefined
    );
  }

  /** For protocols that cannot pause their sender. */
  refusalFor(device: Device): Refusal | undefined {
    if (this.admits(device)) return undefined;
    this.core.noteActivity(device);
    return serverBusy();
  }

  /** For a device that was just not admitted. Waiters are called once, in the order they came. */
  wait(device: Device, waiter: Waiter): void {
    this.keptWaiting.set(waiter, device);
    const pause = this.pauses.of(device);
    if (pause !== undefined) {
      pause.waiters.push(waiter);
      return;
    }
    if (this.pendingBytes >= this.maxPendingBytes) {
      this.waitingForMemory.push(waiter);
      return;
    }
    const { name } = device.topic;
    const waiters = this.waitingForPartition.get(name) ?? [];
    if (waiters.push(waiter) > 1) return;
    this.waitingForPartition.set(name, waiters);
    void this.queue.whenRoom(name).then(() => {
      this.waitingForPartition.delete(name);
      for (const each of waiters) each.retry();
    });
  }

  hold(bytes: number): void {
    this.pendingBytes += bytes;
  }

  release(bytes: number): void {
    // An empty upload ends inside a waiter's turn, and would start the next one's from there.
    if (bytes === 0) return;
    this.pendingBytes -= bytes;
    while (this.waitingForMemory.length > 0 && this.pendingBytes < this.maxPendingBytes) {
      this.waitingForMemory.shift()?.retry();
    }
  }

  private noteWaiting(): void {
    for (const [waiter, device] of this.keptWaiting) {
      if (waiter.isOver || this.admits(device)) this.keptWaiting.delete(waiter);
      else this.core.noteActivity(device);
    }
  }
}
