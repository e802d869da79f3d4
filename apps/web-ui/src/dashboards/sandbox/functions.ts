import { createContext, use } from 'react';
import { Store, useStore } from '../../ui/store.js';
import type { Job } from './protocol.js';
import { type Arguments, jobOf, runJob } from './sandbox.js';

/** By the ids of the calls. One that failed is missing. */
export type Results = ReadonlyMap<string, unknown>;

interface Slot {
  wanted: { job: Job; ids: string[] };
  isRunning: boolean;
  results?: Results;
  error?: string | undefined;
}

/**
 * Lets a widget call its owner's functions while it is drawn. A call gives the last known results at
 * once, and the widget is drawn again when newer ones have come from the sandbox.
 */
export class Functions {
  readonly changes = new Store(0);
  /** The first failure among the present results. */
  readonly failure = new Store<string | undefined>(undefined);
  private readonly slots = new Map<string, Slot>();

  /** `name` tells this use from the widget's others. Undefined without a function, or before its first results. */
  each(
    name: string,
    body: string | undefined,
    calls: () => Iterable<readonly [id: string, args: Arguments]>,
    shared?: Arguments,
  ): Results | undefined {
    if (!body) return undefined;
    const byId = new Map(calls());
    const wanted = { job: jobOf(body, [...byId.values()], shared), ids: [...byId.keys()] };
    const slot = this.slots.get(name) ?? { wanted, isRunning: false };
    const isSame = (a: Slot['wanted'], b: Slot['wanted']): boolean =>
      a.job.input === b.job.input && a.job.body === b.job.body && a.ids.join() === b.ids.join();
    if (!this.slots.has(name) || !isSame(slot.wanted, wanted)) {
      this.slots.set(name, slot);
      slot.wanted = wanted;
      if (!slot.isRunning) void this.catchUp(slot);
    }
    return slot.results;
  }

  /** Without `args`, it is not called. */
  once(name: string, body: string | undefined, args: Arguments | undefined): unknown {
    return args && this.each(name, body, () => [['', args]])?.get('');
  }

  /** What was wanted while a job ran is skipped, but for the newest. */
  private async catchUp(slot: Slot): Promise<void> {
    slot.isRunning = true;
    for (let done; done !== slot.wanted;) {
      const { job, ids } = (done = slot.wanted);
      const outcomes = await runJob(job).catch((error: unknown) => [
        { error: (error as Error).message },
      ]);
      slot.error = outcomes.find(({ error }) => error !== undefined)?.error;
      slot.results = new Map(
        outcomes.flatMap((outcome, index) =>
          outcome.error === undefined ? [[ids[index] ?? '', outcome.value]] : [],
        ),
      );
      this.failure.set([...this.slots.values()].find(({ error }) => error)?.error);
      this.changes.set(this.changes.value + 1);
    }
    slot.isRunning = false;
  }
}

export const FunctionsContext = createContext(new Functions());

export function useFunctions(): Functions {
  const functions = use(FunctionsContext);
  useStore(functions.changes);
  return functions;
}
