import { deriveId, type RuleMessage, stepIdOf, type Uuid } from '@thornbill/model';
import { randomUUID } from 'node:crypto';

/** A message that has left its partition, and waits in a table. */
export interface HeldMessage {
  readonly id: Uuid;
  readonly lane: string;
  /** A lane gives its messages in this order. In a lane of timers, it is `dueAt` in microseconds. */
  readonly position: number;
  /** In milliseconds. Until then the message waits at the head of its lane. */
  readonly dueAt: number;
  /** How often it has failed. */
  readonly attempts: number;
  readonly message: RuleMessage;
}

const TIMERS = 'timer:';

/** Its id is the same each time that the message is held for the same reason, so that a replay adds nothing. */
export function toHeld(
  message: RuleMessage,
  place: Omit<HeldMessage, 'id' | 'message'>,
): HeldMessage {
  const { ruleNodeId = '', labels = [], originator, metadata, data } = message;
  const id = deriveId(
    place.lane,
    place.attempts,
    stepIdOf(message),
    ruleNodeId,
    ...labels,
    originator.id,
    JSON.stringify(metadata),
    data,
  );
  return { ...place, id, message };
}

/** For a row that must be added even if its like is there. */
export function withOwnId(held: HeldMessage): HeldMessage {
  return { ...held, id: randomUUID() };
}

/** For a delay, a reminder, or a retry that nothing waits for. */
export function toTimer(message: RuleMessage, dueAt: number, attempts = 0): HeldMessage {
  const wholeMs = Math.ceil(dueAt);
  const lane = TIMERS + message.tenantId;
  return toHeld(message, { lane, position: wholeMs * 1000, dueAt: wholeMs, attempts });
}

export function isTimerLane(lane: string): boolean {
  return lane.startsWith(TIMERS);
}

/** Roughly its size when encoded. */
export function bytesOf({ data, metadata }: RuleMessage): number {
  let bytes = 200 + data.length;
  for (const [key, value] of Object.entries(metadata)) bytes += key.length + value.length;
  return bytes;
}
