import type { ActorRef } from '@thornbill/actors';
import type { DeadLetterWriter } from '@thornbill/entities';
import type { RuleMessage } from '@thornbill/model';
import type { PartitionHandler, QueueRecord } from '@thornbill/queue';
import type { Outages, Tally } from '@thornbill/runtime';
import type { Branch } from './actors/mail.js';
import { Delivery } from './delivery.js';

export interface ProcessorParts {
  readonly app: ActorRef<Branch>;
  readonly deadLetters: Pick<DeadLetterWriter, 'addFailures' | 'addUndecodable'>;
  readonly outages: Pick<Outages, 'isOngoing'>;
  readonly processed: Tally;
  /** Read for each message, so that an edit of the queue applies at once. */
  deadlineMs(): number;
}

const TICK_MS = 250;

/** Takes one partition's messages through the actors, and settles each once it is stored or dead-lettered. */
export class PartitionProcessor implements PartitionHandler<RuleMessage> {
  /** In order of start, each with its start on `clockMs`. */
  private readonly inFlight = new Map<Delivery, number>();
  /** Counts only time in which messages could have moved: not an outage, nor a frozen process. */
  private clockMs = 0;
  private ticker: NodeJS.Timeout | undefined;

  constructor(private readonly parts: ProcessorParts) {}

  handle(record: QueueRecord<RuleMessage>, settle: () => void): void {
    const { app, deadLetters, processed } = this.parts;
    if (record.undecodable)
      return deadLetters.addUndecodable(record.offset, record.undecodable, settle);
    const { message } = record;
    const delivery = new Delivery(message, ({ failures }) => {
      this.inFlight.delete(delivery);
      processed.count++;
      if (failures.length === 0) settle();
      else deadLetters.addFailures(failures, settle);
    });
    this.inFlight.set(delivery, this.clockMs);
    this.ticker ??= setInterval(() => this.tick(), TICK_MS);
    app.tell({ kind: 'message', delivery, message });
  }

  close(): void {
    for (const delivery of this.inFlight.keys()) delivery.abandon();
    this.inFlight.clear();
    this.stopTicking();
  }

  private tick(): void {
    if (this.inFlight.size === 0) return this.stopTicking();
    if (this.parts.outages.isOngoing) return;
    this.clockMs += TICK_MS;
    const deadlineMs = this.parts.deadlineMs();
    for (const [delivery, startedAt] of this.inFlight) {
      // The first tick may come at once, so it does not count.
      if (this.clockMs - startedAt < deadlineMs + TICK_MS) break;
      delivery.expire(new Error(`The message was not processed within ${deadlineMs} ms`));
    }
  }

  private stopTicking(): void {
    clearInterval(this.ticker);
    this.ticker = undefined;
  }
}
