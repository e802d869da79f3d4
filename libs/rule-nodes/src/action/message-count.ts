import { POST_TELEMETRY } from '@thornbill/model';
import {
  END,
  type NodeBehaviour,
  type NodeContext,
  type Outcome,
  RuleNode,
  SUCCESS,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import { MAX_PERIOD_SECONDS, ownMessage } from '../common/own-message.js';
import { textField } from '../configuration-fields.js';

const configuration = z.object({
  interval: z.coerce.number().int().min(1).max(MAX_PERIOD_SECONDS),
  telemetryPrefix: textField,
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.action.TbMsgCountNode',
  name: 'message count',
  category: 'ACTION',
  description:
    "Swallows its input, and each interval gives the count on each engine as the tenant's telemetry.",
  labels: SUCCESS.labels,
  configuration,
  defaults: { interval: 1, telemetryPrefix: 'messageCount' },
})
export class MessageCount implements NodeBehaviour {
  private count = 0;
  private since = Date.now();
  private isReporting = false;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly settings: z.output<typeof configuration>,
    private readonly context: NodeContext,
  ) {
    this.timer = setInterval(() => void this.report(), settings.interval * 1000);
  }

  onMessage(): Outcome {
    this.count++;
    return END;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** While the queue is away, counting goes on into one later report. */
  private async report(): Promise<void> {
    if (this.isReporting) return;
    const { context, count } = this;
    const data = JSON.stringify({
      [`${this.settings.telemetryPrefix}_${context.serviceId}`]: count,
    });
    const metadata = { delta: String(Date.now() - this.since) };
    [this.count, this.since, this.isReporting] = [0, Date.now(), true];
    const message = ownMessage(
      context,
      { entityType: 'TENANT', id: context.tenantId },
      { type: POST_TELEMETRY, data, metadata },
    );
    await context.emit(message, SUCCESS).catch(() => (this.count += count));
    this.isReporting = false;
  }
}
