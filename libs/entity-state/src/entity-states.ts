import { Injectable } from '@nestjs/common';
import { toError } from '@thornbill/model';
import {
  EntityStateTable,
  recordKeyOf,
  StaleStateError,
  type StateWrite,
  type StoredState,
} from './entity-state-table.js';
import type { JointWrite, StateKey, Step } from './step.js';

/** A step that waits for its result. */
interface Call {
  readonly step: Step<unknown, unknown>;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: Error) => void;
  isSettled: boolean;
}

type Applied = StateWrite['steps'][number];

const CALLS_PER_READ = 1000;

/**
 * Applies messages to durable state, each exactly once. The steps of one key that wait together run
 * in the order in which their messages were received, and share a read and a write. Nothing is cached, and
 * each write checks the version that was read, so two partitions may feed one key, even from two processes.
 */
@Injectable()
export class EntityStates {
  private readonly waiting = new Map<string, Call[]>();

  constructor(private readonly table: EntityStateTable) {}

  /** Resolves once the change is durable. A replay gets the first delivery's result. Waits out an outage. */
  apply<State, Result>(key: StateKey, step: Step<State, Result>): Promise<Result> {
    return new Promise<unknown>((resolve, reject) => {
      const call = { step, resolve, reject, isSettled: false };
      const calls = this.waiting.get(nameOf(key));
      if (calls === undefined) void this.drain(key, [call]);
      else calls.push(call);
    }) as Promise<Result>;
  }

  /** Whether a step of this key is under way in this process. */
  isBusy(key: StateKey): boolean {
    return this.waiting.size > 0 && this.waiting.has(nameOf(key));
  }

  private async drain(key: StateKey, waiting: Call[]): Promise<void> {
    this.waiting.set(nameOf(key), waiting);
    // Two nodes that share a state each work through their own mail first.
    await new Promise(setImmediate);
    while (waiting.length > 0) {
      const calls = byPartition(waiting.sort(byReceipt).splice(0, CALLS_PER_READ));
      try {
        const records = calls.map(({ step }) => step.record);
        await new Pass(this.table, key, await this.table.read(key, records)).run(calls);
      } catch (error) {
        const unsettled = calls.filter(({ isSettled }) => !isSettled);
        if (error instanceof StaleStateError) waiting.unshift(...unsettled);
        else fail(unsettled, error);
      }
    }
    this.waiting.delete(nameOf(key));
  }
}

/** Takes some calls of one key through their steps, from one read of its state. */
class Pass {
  private state: unknown;
  /** Not yet written, by record key. */
  private readonly changes = new Map<string, Applied>();
  /** Those whose results wait for that write. */
  private calls: Call[] = [];
  /** Off once such a write has failed, so that only the step at fault fails. */
  private sharesJoints = true;

  constructor(
    private readonly table: EntityStateTable,
    private readonly key: StateKey,
    private readonly stored: StoredState,
  ) {
    this.state = stored.state;
  }

  async run(calls: readonly Call[]): Promise<void> {
    for (const call of calls) {
      // A write that one partition's fence refuses must not fail another partition's messages.
      if (call.step.partition !== this.calls[0]?.step.partition) await this.flush();
      try {
        await this.take(call);
      } catch (error) {
        if (error instanceof StaleStateError) throw error;
        fail([call], error);
      }
    }
    await this.flush();
  }

  private async take(call: Call): Promise<void> {
    const { step } = call;
    const recordKey = recordKeyOf(step.record);
    if (this.stored.results.has(recordKey) || this.changes.has(recordKey)) {
      await step.onReplay?.();
      this.calls.push(call);
      return;
    }
    const change = await step.apply(this.state, this.changes.size === 0);
    // Further writes can be refused, and the next step may read them, so they go alone.
    const { write, joint } = change;
    const goesAlone =
      write !== undefined || (joint && (joint.statements > 0 || !this.sharesJoints));
    if (goesAlone && !(await this.flush())) return this.take(call);
    this.state = change.state ?? this.state;
    this.changes.set(recordKey, { record: step.record, change });
    this.calls.push(call);
    if (goesAlone) await this.flush();
  }

  /** False if the write failed, which takes the state back, and fails its calls or runs them apart. */
  private async flush(): Promise<boolean> {
    const { calls, stored } = this;
    const [first] = calls;
    if (first === undefined) return true;
    const steps = [...this.changes.values()];
    this.calls = [];
    this.changes.clear();
    try {
      if (steps.length > 0) await this.write(first.step, steps);
    } catch (error) {
      if (error instanceof StaleStateError) throw error;
      this.state = stored.state;
      if (steps.length > 1 && steps.some(({ change }) => change.joint)) {
        this.sharesJoints = false;
        await this.run(calls);
      } else fail(calls, error);
      return false;
    }
    for (const call of calls) {
      call.isSettled = true;
      call.resolve(stored.results.get(recordKeyOf(call.step.record)));
    }
    return true;
  }

  private async write(
    { partition }: Step<unknown, unknown>,
    steps: readonly Applied[],
  ): Promise<void> {
    const { stored, state } = this;
    const timers = steps.flatMap(({ change }) => change.timers ?? []);
    const joint = joined(steps.flatMap(({ change }) => change.joint ?? []));
    const results = await this.table
      .write({
        ownerId: this.key.ownerId,
        entityId: this.key.entityId,
        fence: partition.fence,
        version: stored.version + 1,
        state,
        steps,
        joint,
      })
      // Even after an error: it may be only the answer to the commit that was lost.
      .finally(() => timers.length > 0 && partition.onTimers(timers));
    stored.version++;
    stored.state = state;
    for (const [index, { record }] of steps.entries())
      stored.results.set(recordKeyOf(record), results[index]);
  }
}

function joined(joints: readonly JointWrite[]): JointWrite | undefined {
  const [first] = joints;
  return first && { ...first, items: joints.flatMap(({ items }) => items) };
}

function byReceipt(a: Call, b: Call): number {
  return a.step.record.receivedUs - b.step.record.receivedUs;
}

/** Each partition's calls keep their order, and share a write. */
function byPartition(calls: readonly Call[]): Call[] {
  const partitions = new Set(calls.map(({ step }) => step.partition));
  return [...partitions].flatMap((partition) =>
    calls.filter(({ step }) => step.partition === partition),
  );
}

function nameOf({ ownerId, entityId }: StateKey): string {
  return ownerId + entityId;
}

function fail(calls: readonly Call[], error: unknown): void {
  for (const call of calls) {
    call.isSettled = true;
    call.reject(toError(error));
  }
}
