import { bytesOf } from '@thornbill/entity-state';
import { MAX_MESSAGE_BYTES } from '@thornbill/messages';
import {
  eventTimeOf,
  parseJson,
  type RuleMessage,
  stringifyJson,
  type Uuid,
} from '@thornbill/model';
import {
  ANY_VALUE,
  type Change,
  derivedMessage,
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
import { integerField, textField } from '../configuration-fields.js';

const configuration = z.object({
  interval: z.coerce
    .number()
    .int()
    .min(1)
    .describe('The seconds for which messages are gathered, from the first.'),
  strategy: z
    .enum(['FIRST', 'LAST', 'ALL'])
    .describe('Whether to pass on the first, the last, or all in one array.'),
  outMsgType: textField.describe(
    'With `ALL`, the type of that message. Empty is the type of the first.',
  ),
  maxPendingMsgs: integerField.describe(
    'With `ALL`, the most messages to gather for an originator. Further ones fail.',
  ),
});

const COPY = 'Pending in deduplication';
const REMINDER = 'DEDUPLICATION_TIMEOUT_SELF_MSG';

interface Window {
  readonly openedBy: Uuid;
  readonly dueAt: number;
  readonly kept: readonly RuleMessage[];
}

interface Buffered {
  readonly window?: Window;
}

/** Merging adds names and escapes, and the result must still fit in a queue. */
const MAX_PENDING_BYTES = MAX_MESSAGE_BYTES / 2;

@RuleNode({
  type: 'org.thingsboard.rule.engine.deduplication.TbMsgDeduplicationNode',
  name: 'deduplication',
  category: 'TRANSFORMATION',
  description:
    "Gathers each originator's messages for an interval, then passes on the first, the last, or all as one.",
  labels: SUCCESS.labels,
  hasQueueName: true,
  configuration,
  harmless: { maxRetries: ANY_VALUE },
  defaults: {
    interval: 60,
    strategy: 'FIRST',
    outMsgType: null,
    maxPendingMsgs: 100,
    maxRetries: 3,
  },
  upgrades: [() => undefined],
})
export class Deduplication implements NodeBehaviour {
  readonly waitsFor = 'queries';
  private readonly buffers: NodeState<Buffered>;

  constructor(
    private readonly settings: z.output<typeof configuration>,
    private readonly context: NodeContext,
  ) {
    this.buffers = new NodeState(context);
  }

  async onMessage(message: RuleMessage, origin: Origin): Promise<Outcome> {
    const keptUntil = await this.buffers.apply<number | null>(message, origin, ({ window } = {}) =>
      message.type === REMINDER ? this.flush(message, window) : this.gather(message, window),
    );
    // The state goes with the node. This copy ends unseen after the window, or else is a dead letter.
    return keptUntil === null
      ? END
      : { labels: [COPY], via: { kind: 'hold', dueAt: keptUntil + 1 } };
  }

  /** Gives the end of the window, if the message is kept for it. */
  private gather(message: RuleMessage, open: Window | undefined): Change<Buffered, number | null> {
    const { interval, strategy, maxPendingMsgs } = this.settings;
    const {
      openedBy = message.id,
      dueAt = Date.now() + interval * 1000,
      kept: before = [],
    } = open ?? {};
    const all = [...before, message].sort((a, b) => eventTimeOf(a) - eventTimeOf(b));
    const kept = { FIRST: all.slice(0, 1), LAST: all.slice(-1), ALL: all }[strategy];
    if (strategy === 'ALL' && before.length >= maxPendingMsgs)
      throw new Error(`${maxPendingMsgs} messages are already pending`);
    if (kept.length > 1 && kept.reduce((sum, each) => sum + bytesOf(each), 0) > MAX_PENDING_BYTES)
      throw new Error(`The pending messages would exceed ${MAX_PENDING_BYTES} bytes`);
    const state = { window: { openedBy, dueAt, kept } };
    if (open !== undefined) return { state, result: kept.includes(message) ? dueAt : null };
    const data = JSON.stringify(openedBy);
    const reminder = derivedMessage(message, REMINDER, { type: REMINDER, data });
    return {
      state,
      timers: [this.buffers.timer(dueAt, reminder)],
      result: dueAt,
    };
  }

  private flush(reminder: RuleMessage, window: Window | undefined): Change<Buffered, null> {
    const first = window?.kept[0];
    if (first === undefined || JSON.stringify(window?.openedBy) !== reminder.data)
      return { result: null };
    const output =
      this.settings.strategy === 'ALL' ? this.merged(first, window?.kept ?? []) : first;
    return {
      state: {},
      write: (transaction) => {
        this.context.emitIn(transaction, output, SUCCESS);
        return Promise.resolve(null);
      },
    };
  }

  private merged(first: RuleMessage, kept: readonly RuleMessage[]): RuleMessage {
    const entries = kept.map(
      ({ data, metadata }) =>
        `{"msg":${stringifyJson(parseJson(data))},"metadata":${JSON.stringify(metadata)}}`,
    );
    const type = this.settings.outMsgType || first.type;
    return derivedMessage(first, 'merged', {
      type,
      data: `[${entries.join()}]`,
      metadata: { ts: String(Date.now()) },
      // Or a write or a deletion made during the window would outrank all of it.
      receivedUs: kept.reduce((last, { receivedUs }) => Math.max(last, receivedUs), 0),
    });
  }
}
