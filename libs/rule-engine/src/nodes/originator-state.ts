import { NodeStateTable } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { LRUCache } from 'lru-cache';
import type { NodeContext, Origin } from './rule-node.js';

/** One entity's state during a turn. */
export interface StateTurn<State> {
  /** Undefined if nothing is stored. Never change it in place. */
  readonly state: State | undefined;
  /** Resolves once it is durable. Undefined deletes. */
  save(state: State | undefined): Promise<void>;
}

const MAX_CACHED = 100_000;

/**
 * A node's durable state per originator, as JSON. It survives a restart and follows the partition.
 * To count a replayed message once, keep the `receivedUs` of the last one applied in the state.
 */
export class OriginatorState<State> {
  private readonly table: NodeStateTable;
  private readonly cached = new LRUCache<Uuid, { origin: Origin; state: State | undefined }>({
    maxSize: MAX_CACHED,
    sizeCalculation: () => 1,
  });
  private readonly turns = new Map<Uuid, Promise<unknown>>();

  constructor(private readonly context: NodeContext) {
    this.table = context.use(NodeStateTable);
  }

  /** Work for one entity takes turns, in the order of the calls. Work that need not wait costs no promise. */
  inTurn<Result>(
    origin: Origin,
    entityId: Uuid,
    work: (turn: StateTurn<State>) => Result | Promise<Result>,
  ): Result | Promise<Result> {
    const run = (): Result | Promise<Result> => this.run(origin, entityId, work);
    const result = this.turns.get(entityId)?.then(run) ?? run();
    if (!(result instanceof Promise)) return result;
    const release = (): void => {
      if (this.turns.get(entityId) === ended) this.turns.delete(entityId);
    };
    const ended = result.then(release, release);
    this.turns.set(entityId, ended);
    return result;
  }

  private run<Result>(
    origin: Origin,
    entityId: Uuid,
    work: (turn: StateTurn<State>) => Result | Promise<Result>,
  ): Result | Promise<Result> {
    const known = this.cached.get(entityId);
    // Under another origin, the partition has been elsewhere since.
    if (known?.origin === origin) return work(this.turnOf(origin, entityId, known.state));
    return this.table.load(this.context.nodeId, entityId).then((stored) => {
      const state = stored as State | undefined;
      this.cached.set(entityId, { origin, state });
      return work(this.turnOf(origin, entityId, state));
    });
  }

  private turnOf(origin: Origin, entityId: Uuid, before: State | undefined): StateTurn<State> {
    return {
      state: before,
      save: async (state) => {
        this.cached.delete(entityId);
        await this.table.save(origin.fence, this.context.nodeId, entityId, state);
        this.cached.set(entityId, { origin, state });
      },
    };
  }
}
