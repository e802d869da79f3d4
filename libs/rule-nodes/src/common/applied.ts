import type { RuleMessage, Uuid } from '@thornbill/model';
import { type NodeContext, type Origin, OriginatorState } from '@thornbill/rule-engine';

/** Which of an originator's messages a node has applied. */
export interface Applied<Result = null> {
  /** The ownership of the partition under which it was last written. */
  readonly term: string;
  readonly newestUs: number;
  /** What was received before this was applied in an earlier term. Within a term, a late message is only late. */
  readonly floorUs: number;
  /** The newest, after the very first: nothing else could tell that none came before that one. */
  readonly recent: readonly (readonly [Uuid, Result])[];
}

const REMEMBERED = 32;

const termOf = ({ fence }: Origin): string => `${fence.name} ${fence.epoch}`;

function floorOf(applied: Applied<unknown> | undefined, origin: Origin): number {
  if (applied === undefined) return 0;
  return applied.term === termOf(origin) ? applied.floorUs : applied.newestUs;
}

export function isReplay(
  applied: Applied<unknown> | undefined,
  message: RuleMessage,
  origin: Origin,
): boolean {
  if (applied === undefined) return false;
  return (
    message.receivedUs < floorOf(applied, origin) ||
    applied.recent.some(([id]) => id === message.id)
  );
}

export function withApplied<Result>(
  applied: Applied<Result> | undefined,
  message: RuleMessage,
  origin: Origin,
  result: Result,
): Applied<Result> {
  const recent = [...(applied?.recent ?? []), [message.id, result] as const];
  return {
    term: termOf(origin),
    newestUs: Math.max(applied?.newestUs ?? 0, message.receivedUs),
    floorUs: floorOf(applied, origin),
    recent: recent.length > REMEMBERED + 1 ? recent.toSpliced(1, 1) : recent,
  };
}

interface Step<Result, State> {
  /** Undefined if the message changed nothing, so that nothing need be written. */
  readonly result: Result | undefined;
  readonly state?: State;
}

/** Applies each originator's messages in turn, and once: a replay gets the result of the first delivery. */
export class Once<Result, State = never> {
  private readonly states: OriginatorState<{ applied: Applied<Result>; state: State | undefined }>;

  constructor(context: NodeContext) {
    this.states = new OriginatorState(context);
  }

  /** Undefined also for a replay so old that its result is forgotten. */
  async apply(
    message: RuleMessage,
    origin: Origin,
    step: (state: State | undefined) => Step<Result, State> | Promise<Step<Result, State>>,
  ): Promise<Result | undefined> {
    return this.states.inTurn(origin, message.originator.id, async (turn) => {
      const { applied, state: before } = turn.state ?? {};
      if (isReplay(applied, message, origin))
        return applied?.recent.find(([id]) => id === message.id)?.[1];
      const { result, state } = await step(before);
      if (result !== undefined)
        await turn.save({ applied: withApplied(applied, message, origin, result), state });
      return result;
    });
  }
}
