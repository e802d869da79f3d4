import { POST_TELEMETRY, type RuleMessage } from '@thornbill/model';
import {
  END,
  type NodeBehaviour,
  type NodeContext,
  NodeState,
  type Origin,
  type Outcome,
  RuleNode,
  SUCCESS,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import { MAX_PERIOD_SECONDS, ownMessage } from '../common/own-message.js';
import { textField } from '../configuration-fields.js';

const configuration = z.object({
  interval: z.coerce
    .number()
    .int()
    .min(1)
    .max(MAX_PERIOD_SECONDS)
    .describe('The seconds between two reports.'),
  telemetryPrefix: textField.describe(
    "The count's key is this, an underscore, and the engine's service id.",
  ),
});

/** By engine, what it has counted since its last report, and when it last did. */
type Counts = Readonly<Record<string, readonly [count: number, at: number]>>;

/** An engine that has left its count for this long beyond the interval is gone, and another reports it. */
const GONE_AFTER_MS = 60_000;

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
  readonly waitsFor = 'writes';
  private readonly counts: NodeState<Counts>;
  /** Of the last message. A report writes under its fence. */
  private origin: Origin | undefined;
  private since = Date.now();
  private isReporting = false;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly settings: z.output<typeof configuration>,
    private readonly context: NodeContext,
  ) {
    this.counts = new NodeState(context);
    this.timer = setInterval(() => void this.tick(), settings.interval * 1000);
  }

  onMessage(message: RuleMessage, origin: Origin): Promise<Outcome> {
    const { serviceId, nodeId: entityId } = this.context;
    this.origin = origin;
    return this.counts
      .apply(
        message,
        origin,
        (counts) => {
          const own = [(counts?.[serviceId]?.[0] ?? 0) + 1, Date.now()] as const;
          return { state: { ...counts, [serviceId]: own }, result: null };
        },
        { entityId },
      )
      .then(() => END);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** While the queue is away, or if a report fails, counting goes on into a later one. */
  private async tick(): Promise<void> {
    if (this.isReporting) return;
    const metadata = { delta: String(Date.now() - this.since) };
    [this.since, this.isReporting] = [Date.now(), true];
    const tenant = { entityType: 'TENANT', id: this.context.tenantId } as const;
    const empty = ownMessage(this.context, tenant, {
      type: POST_TELEMETRY,
      data: this.bodyOf(0),
      metadata,
    });
    await this.report(empty).catch(() => undefined);
    this.isReporting = false;
  }

  private report(empty: RuleMessage): Promise<unknown> {
    const { context, origin } = this;
    if (!origin?.isOwned()) return context.emit(empty, SUCCESS);
    const goneSince = Date.now() - this.settings.interval * 1000 - GONE_AFTER_MS;
    return this.counts.apply(
      empty,
      origin,
      (counts = {}) => {
        const all = Object.entries(counts);
        const left = all.filter(
          ([engine, [, at]]) => engine !== context.serviceId && at > goneSince,
        );
        const sumOf = (entries: typeof all): number =>
          entries.reduce((sum, [, [count]]) => sum + count, 0);
        return {
          state: Object.fromEntries(left),
          write: (transaction) => {
            context.emitIn(
              transaction,
              { ...empty, data: this.bodyOf(sumOf(all) - sumOf(left)) },
              SUCCESS,
            );
            return Promise.resolve(null);
          },
        };
      },
      { entityId: context.nodeId },
    );
  }

  private bodyOf(count: number): string {
    return JSON.stringify({
      [`${this.settings.telemetryPrefix}_${this.context.serviceId}`]: count,
    });
  }
}
