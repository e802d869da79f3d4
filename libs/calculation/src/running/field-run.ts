import { type Database, type Fence, isFencedOut } from '@thornbill/database';
import { NotFoundError } from '@thornbill/entities';
import { type EntityStateTable, StaleStateError, type StateKey } from '@thornbill/entity-state';
import { BadInputError, QuotaSpentError, toError } from '@thornbill/model';
import type { AlarmOrder, AlarmWriter } from '@thornbill/rules';
import { allEnded, andThen, attempt, type Awaitable, inTurn } from '@thornbill/runtime';
import {
  type Calculation,
  CalculationError,
  MissingArgumentsError,
  type Outcome,
} from '../calculation.js';
import type { StoredValues } from '../stored-values.js';
import type { AlarmOrders } from './alarm-orders.js';
import type { FieldEvents } from './field-events.js';
import { FieldState, type Input, type StoredState } from './field-state.js';
import type { ResultWriter } from './result-writer.js';

export interface RunServices {
  readonly database: Pick<Database, 'retrying'>;
  readonly table: Pick<EntityStateTable, 'read' | 'write'>;
  readonly stored: StoredValues;
  readonly results: Pick<ResultWriter, 'write' | 'remove'>;
  readonly orders: Pick<AlarmOrders, 'of'>;
  readonly alarms: Pick<AlarmWriter, 'jointWriteOf'>;
  readonly events: Pick<FieldEvents, 'calculated' | 'failed' | 'broke'>;
}

interface Call {
  readonly input: Input;
  readonly resolve: (trailing?: Promise<void>) => void;
  readonly reject: (error: Error) => void;
}

type Writes = Promise<unknown>[];

/** What some inputs have given rise to. */
interface Effects {
  readonly writes: Writes;
  readonly orders: AlarmOrder[];
}

const INPUTS_PER_PASS = 100;
const MAX_STATE_KB = 1024;
const RETRY_TIMER_MS = 60_000;

/**
 * One field for one entity, in the process that owns the entity. It takes its inputs in order.
 * Results are written first, and then the state with any alarms. So after a crash, an input either
 * is old to the state, or gives the same results again.
 */
export class FieldRun {
  /** What its keeper last took `bytes` to be. */
  countedBytes = 0;
  private state: FieldState | undefined;
  private version = 0;
  private waiting: Call[] | undefined;
  private trailingCount = 0;
  private onCaughtUp: (() => void) | undefined;
  /** Once inputs are left to another owner, later ones would be calculated without them. */
  private fencedOut: Error | undefined;

  constructor(
    private readonly key: StateKey,
    readonly fence: Fence,
    private readonly services: RunServices,
    private readonly onIdle: () => void,
  ) {}

  /** Roughly what it takes of memory. */
  get bytes(): number {
    return 600 + (this.state?.bytes ?? 0);
  }

  /** Resolves once all that the input causes is durable. Gives nothing if it has caused nothing. */
  add(input: Input): Promise<void> | undefined {
    if (this.waiting !== undefined || this.state === undefined) {
      return new Promise((resolve, reject) => {
        if (this.waiting) this.waiting.push({ input, resolve, reject });
        else void this.drain((this.waiting = [{ input, resolve, reject }]));
      });
    }
    // Most inputs find it idle, and their one pass succeeds. They hold no more than that meanwhile.
    const writes: Writes = [];
    const begun = attempt(() => this.pass([input], writes));
    if (begun === undefined) return this.trail(input, writes);
    const waiting: Call[] = (this.waiting = []);
    return begun.then(
      () => {
        const trailing = this.trail(input, writes);
        void this.drain(waiting);
        return trailing;
      },
      () =>
        new Promise<void>((resolve, reject) => {
          waiting.unshift({ input, resolve, reject });
          void this.drain(waiting, begun);
        }),
    );
  }

  /** `begun` is the first call's pass, if that has failed already. */
  private async drain(waiting: Call[], begun?: Promise<unknown>): Promise<void> {
    while (waiting.length > 0) {
      const calls = waiting.splice(0, begun ? 1 : INPUTS_PER_PASS);
      const inputs = calls.map(({ input }) => input);
      let writes: Writes = [];
      const pass = (): Promise<unknown> => {
        const first = begun;
        begun = undefined;
        return first ?? Promise.resolve(this.pass(inputs, (writes = [])));
      };
      try {
        if (this.fencedOut) throw this.fencedOut;
        // Here and not by the caller, or later inputs would overtake these and make them old.
        await this.services.database.retrying(pass);
        const trailing = this.trail(inputs[0] as Input, writes);
        for (const { resolve } of calls) resolve(trailing);
      } catch (error) {
        if (isFencedOut(error)) this.fencedOut = toError(error);
        if (error instanceof StaleStateError) waiting.unshift(...calls);
        // The entity has just been deleted.
        else if (error instanceof NotFoundError) for (const { resolve } of calls) resolve();
        else {
          if (!this.fencedOut) this.services.events.broke(inputs[0] as Input, toError(error));
          for (const { reject } of calls) reject(toError(error));
        }
      }
    }
    this.waiting = undefined;
    if (this.trailingCount === 0) this.onIdle();
  }

  /** It leaves in `writes` those that the next pass need not wait for. */
  private pass(inputs: readonly Input[], writes: Writes): Awaitable<void> {
    return andThen(this.state ?? this.open(inputs[0] as Input), (state) => {
      // After a failure it may hold what was never written.
      this.state = undefined;
      const effects: Effects = { writes, orders: [] };
      const taken = attempt(() => inTurn(inputs, (input) => this.take(input, state, effects)));
      if (taken === undefined) return this.end(inputs, state, effects);
      return taken.then(
        () => this.end(inputs, state, effects),
        (error: unknown) => Promise.allSettled(writes).then(() => Promise.reject(toError(error))),
      );
    });
  }

  private end(
    inputs: readonly Input[],
    state: FieldState,
    { writes, orders }: Effects,
  ): Awaitable<void> {
    const mustWrite = state.isDirty || orders.length > 0;
    if (!mustWrite && (writes.length === 0 || inputs.every(savesSeries))) {
      this.state = state;
      return;
    }
    if (this.trailingCount > 0)
      writes.push(new Promise<void>((resolve) => (this.onCaughtUp = resolve)));
    const stored = writes.length > 0 && allEnded(writes.splice(0));
    return andThen(stored, (): Awaitable<void> => {
      if (mustWrite) return this.write(state, orders);
      this.state = state;
    });
  }

  /** Results that are stored while later inputs are taken. The next write of the state waits for them. */
  private trail(input: Input, writes: Writes): Promise<void> | undefined {
    if (writes.length === 0) return undefined;
    this.trailingCount++;
    return allEnded(writes).then(this.onTrailed, (error: unknown) => {
      this.state = undefined;
      this.services.events.broke(input, toError(error));
      this.onTrailed();
      throw error;
    });
  }

  private readonly onTrailed = (): void => {
    if (--this.trailingCount > 0) return;
    this.onCaughtUp?.();
    this.onCaughtUp = undefined;
    if (this.waiting === undefined) this.onIdle();
  };

  private async open(input: Input): Promise<FieldState> {
    const { version, state } = await this.services.table.read(this.key, []);
    this.version = version;
    return FieldState.open(input, state as StoredState | undefined, this.services.stored);
  }

  private take(input: Input, state: FieldState, effects: Effects): Awaitable<void> {
    const verify = (): Promise<string[]> | undefined =>
      input.event.kind === 'timer' ? state.verify(input) : undefined;
    return andThen(andThen(state.prepare(input), verify), (verified) => {
      const { isNew } = state;
      const calculation = state.take(input, verified);
      return calculation && this.calculate(calculation, isNew, state, effects);
    });
  }

  private calculate(
    calculation: Calculation,
    isNew: boolean,
    state: FieldState,
    effects: Effects,
  ): Awaitable<void> {
    const { results, orders, events } = this.services;
    const { calculator } = calculation.field;
    const carryOut = (outcome: Outcome): Awaitable<void> => {
      const { result, removals, verdicts = [], memory } = outcome;
      const memoryBytes = memory === undefined ? undefined : JSON.stringify(memory).length;
      checkSize(state.valueBytes + (memoryBytes ?? 0), calculation);
      for (const verdict of verdicts) effects.orders.push(orders.of(verdict, calculation, isNew));
      const written = result && results.write(result, calculation);
      if (written) effects.writes.push(written);
      state.remember(outcome, memoryBytes);
      if (verdicts.length === 0 && (!outcome.isIdle || calculation.isStart))
        events.calculated(calculation, isNew, result);
      // Afterwards, as a new result may take the place of a latest value that goes.
      if (removals?.length) return andThen(written, () => results.remove(removals, calculation));
    };
    return attempt(() => andThen(calculator.calculate(calculation), carryOut))?.then(
      () => undefined,
      (error: unknown) => {
        if (!isFaultOfField(error)) throw error;
        events.failed(calculation, isNew, error);
        const isTimed = calculation.event.kind === 'timer' || calculator.overHistory !== undefined;
        if (isTimed && !(error instanceof MissingArgumentsError))
          state.remember({ dueAt: Date.now() + RETRY_TIMER_MS });
      },
    );
  }

  private write(state: FieldState, orders: readonly AlarmOrder[]): Promise<void> {
    const { table, alarms } = this.services;
    const [version, joint] = [this.version + 1, alarms.jointWriteOf(orders)];
    const write = {
      ownerId: this.key.ownerId,
      entityId: this.key.entityId,
      fence: this.fence,
      version,
      state: state.json,
      dueAt: state.dueAt,
      steps: [],
      joint,
    };
    return table.write(write).then(() => {
      this.version = version;
      state.onWritten();
      this.state = state;
    });
  }
}

/** Such results keep their order by their times, and their writer waits out an outage. */
function savesSeries({ field }: Input): boolean {
  const { output } = field.definition.configuration;
  return output?.type === 'TIME_SERIES' && output.strategy.type === 'IMMEDIATE';
}

function checkSize(bytes: number, { terms }: Calculation): void {
  const limit = Math.min(terms.limits.maxStateSizeInKBytes || Infinity, MAX_STATE_KB);
  if (bytes > limit * 1024)
    throw new CalculationError(
      `The field's state exceeds the tenant profile's maxStateSizeInKBytes: ${limit}`,
    );
}

export function isFaultOfField(error: unknown): error is Error {
  return (
    error instanceof CalculationError ||
    error instanceof BadInputError ||
    error instanceof QuotaSpentError
  );
}
