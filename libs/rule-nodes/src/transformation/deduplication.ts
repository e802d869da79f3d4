import {
  eventTimeOf,
  parseJson,
  type RuleMessage,
  stringifyJson,
  type Uuid,
} from '@thornbill/model';
import {
  derivedMessage,
  END,
  failure,
  type NodeBehaviour,
  type NodeContext,
  type Origin,
  OriginatorState,
  type Outcome,
  remindAt,
  RuleNode,
  type StateTurn,
  SUCCESS,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import { integerField, textField } from '../configuration-fields.js';

const configuration = z.object({
  interval: z.coerce.number().int().min(1),
  strategy: z.enum(['FIRST', 'LAST', 'ALL']),
  outMsgType: textField,
  maxPendingMsgs: integerField,
});

const REMINDER = 'DEDUPLICATION_TIMEOUT_SELF_MSG';

interface Window {
  readonly openedBy: Uuid;
  readonly dueAt: number;
  readonly kept: readonly RuleMessage[];
}

interface Buffered {
  readonly window?: Window;
  /** The ids of the last messages taken, by which a replay is known. */
  readonly seen: readonly Uuid[];
}

const REMEMBERED_IDS = 100;

@RuleNode({
  type: 'org.thingsboard.rule.engine.deduplication.TbMsgDeduplicationNode',
  name: 'deduplication',
  category: 'TRANSFORMATION',
  description:
    "Gathers each originator's messages for an interval, then passes on the first, the last, or all as one.",
  labels: SUCCESS.labels,
  hasQueueName: true,
  configuration,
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
  private readonly buffers: OriginatorState<Buffered>;

  constructor(
    private readonly settings: z.output<typeof configuration>,
    private readonly context: NodeContext,
  ) {
    this.buffers = new OriginatorState(context);
  }

  onMessage(message: RuleMessage, origin: Origin): Outcome | Promise<Outcome> {
    return this.buffers.inTurn(origin, message.originator.id, (turn) =>
      message.type === REMINDER ? this.flush(message, turn) : this.gather(message, turn),
    );
  }

  private async gather(message: RuleMessage, turn: StateTurn<Buffered>): Promise<Outcome> {
    const { interval, strategy, maxPendingMsgs } = this.settings;
    const {
      seen = [],
      window = { openedBy: message.id, dueAt: Date.now() + interval * 1000, kept: [] },
    } = turn.state ?? {};
    // A replay of the message that opened the window sets the same reminder again, in case that was lost.
    const reminder = remindAt(
      window.dueAt,
      derivedMessage(message, REMINDER, { type: REMINDER, data: JSON.stringify(message.id) }),
    );
    if (seen.includes(message.id)) {
      return turn.state?.window?.openedBy === message.id ? reminder : END;
    }
    if (strategy === 'ALL' && window.kept.length >= maxPendingMsgs)
      return failure(new Error(`${maxPendingMsgs} messages are already pending`));
    const all = [...window.kept, message].sort((a, b) => eventTimeOf(a) - eventTimeOf(b));
    const kept = { FIRST: all.slice(0, 1), LAST: all.slice(-1), ALL: all }[strategy];
    await turn.save({
      seen: [...seen, message.id].slice(-REMEMBERED_IDS),
      window: { ...window, kept },
    });
    return window.openedBy === message.id ? reminder : END;
  }

  /** Queued before the buffer is emptied: a crash in between repeats the result, and loses nothing. */
  private async flush(reminder: RuleMessage, turn: StateTurn<Buffered>): Promise<Outcome> {
    const { seen = [], window } = turn.state ?? {};
    const first = window?.kept[0];
    if (
      window === undefined ||
      first === undefined ||
      JSON.stringify(window.openedBy) !== reminder.data
    )
      return END;
    await this.context.emit(
      this.settings.strategy === 'ALL' ? this.merged(first, window.kept) : first,
      SUCCESS,
    );
    await turn.save({ seen });
    return END;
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
    });
  }
}
