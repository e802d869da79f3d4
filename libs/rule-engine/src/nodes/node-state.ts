import {
  type Change,
  EntityStates,
  type HeldMessage,
  type StateKey,
  type Step,
  toTimer,
} from '@thornbill/entity-state';
import { type RuleMessage, stepIdOf, type Uuid } from '@thornbill/model';
import type { NodeContext, Origin } from './rule-node.js';

export type { Change };

export interface StepOptions extends Partial<StateKey>, Pick<Step<never, never>, 'onReplay'> {
  /** In place of the message's own id, for a step to which two messages can be the same. */
  readonly messageId?: Uuid;
}

/**
 * A node's durable state, as JSON, for each originator unless a step names another key. Each
 * message is applied to it exactly once, whatever is retried, replayed or restarted.
 */
export class NodeState<State> {
  private readonly states: EntityStates;

  constructor(private readonly context: NodeContext) {
    this.states = context.use(EntityStates);
  }

  /** Resolves once the change is durable. A replay gets the first delivery's result. See `Step`. */
  apply<Result>(
    message: RuleMessage,
    origin: Origin,
    apply: Step<State, Result>['apply'],
    options: StepOptions = {},
  ): Promise<Result> {
    const { nodeId } = this.context;
    const { receivedUs, executions: hops = 0, originator } = message;
    const { ownerId = nodeId, entityId = originator.id, messageId } = options;
    const record = { stepId: nodeId, messageId: stepIdOf(message, messageId), receivedUs, hops };
    return this.states.apply<State, Result>(
      { ownerId, entityId },
      { partition: origin, record, apply, onReplay: options.onReplay },
    );
  }

  isBusy(entityId: Uuid): boolean {
    return this.states.isBusy({ ownerId: this.context.nodeId, entityId });
  }

  /** For a change's `timers`: the node gets `message` at `dueAt`, on whichever engine then owns the partition. */
  timer(dueAt: number, message: RuleMessage): HeldMessage {
    const { chainId: ruleChainId, nodeId: ruleNodeId } = this.context;
    const address = { ruleChainId, ruleNodeId, labels: undefined, cameFrom: undefined };
    // A node's reminders to itself are no loop.
    return toTimer({ ...message, ...address, failure: undefined, executions: 0 }, dueAt);
  }
}
