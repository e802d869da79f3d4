import { isVisitor, type Scope } from '@thornbill/entities';
import type { LiveUpdate } from '@thornbill/messages';
import { BadInputError, type EntityId, type Uuid } from '@thornbill/model';
import { Signal, withTimeout } from '@thornbill/runtime';
import type { Connection } from './connection.js';
import { FollowedEntities } from './followed-entities.js';
import { CloseCode } from './protocol.js';
import type { SocketServices } from './socket-services.js';

const MAX_WATCHED_PER_SESSION = 100_000;
const MAX_EARLY_UPDATES = 10_000;
const MAX_EARLY_LENGTH = 16 * 1024 * 1024;
const WATCH_TIMEOUT_MS = 30_000;
const POLL_MS = 60_000;
const MIN_REFRESH_PAUSE_MS = 250;
const COSTS_COMPARED = 5;

/** What a subscription needs of its session. */
export interface SessionContext {
  readonly scope: Scope;
  readonly services: SocketServices;
  readonly connection: Connection;
  readonly alarmsChanged: Signal;
  readonly dashboardsChanged: Signal;
  watchedEntities: number;
  /** Ends the subscription, and tells the client. */
  fail(subscription: Subscription, error: unknown): void;
}

export interface SubscriptionHandler {
  /** Reads and sends the present state. Updates wait until it is done, and may repeat what it read. */
  start(): Promise<void>;
  onUpdate(update: LiveUpdate, isEarly: boolean): void;
  /** The entity is gone, or no longer the subscriber's to see. It gets no more updates. */
  onLost(): void;
}

/** One command's life, from its arrival until it is replaced, stopped or fails. */
export class Subscription {
  readonly ended = new Signal();
  isOpen = true;

  constructor(
    readonly cmdId: number,
    readonly type: string,
    readonly session: SessionContext,
  ) {}

  send(frame: object): void {
    if (this.isOpen) this.session.connection.send(this.cmdId, frame);
  }

  end(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.ended.emit();
  }

  /** Passes on the values of entities to which the access was just checked. */
  async follow(entities: readonly EntityId[], handler: SubscriptionHandler): Promise<void> {
    const { session } = this;
    const { connection } = session;
    if (!this.isOpen) return;
    if (session.watchedEntities + entities.length > MAX_WATCHED_PER_SESSION)
      throw new BadInputError(`A connection may watch at most ${MAX_WATCHED_PER_SESSION} entities`);
    const followed = new FollowedEntities(entities, session.scope, session.services);
    const check = async (ids: readonly Uuid[]): Promise<void> => {
      if (!(await followed.check(ids))) handler.onLost();
    };
    const recheck = (ids: readonly Uuid[]): void =>
      void check(ids).catch((error: unknown) => session.fail(this, error));
    const pass = (update: LiveUpdate, isEarly: boolean): void => {
      const seen = followed.seenOf(update);
      if (seen) handler.onUpdate(seen, isEarly);
    };
    let early: LiveUpdate[] | undefined = [];
    let earlyLength = 0;
    const isKept = (updates: LiveUpdate[], update: LiveUpdate): boolean => {
      for (const text of update.texts) earlyLength += text.length;
      return updates.push(update) <= MAX_EARLY_UPDATES && earlyLength <= MAX_EARLY_LENGTH;
    };
    const watch = session.services.feed.watch(followed.ids, {
      onUpdate: (update) => {
        if (!followed.has(update.entityId)) return;
        if (update.isTooLarge)
          connection.close(CloseCode.tooLarge, 'An update is too large to push');
        else if (early === undefined) pass(update, false);
        else if (!isKept(early, update))
          connection.close(CloseCode.policy, 'Max pending updates limit reached!');
      },
      onEntityChanged: (id) => recheck([id]),
      onGap: () =>
        connection.close(CloseCode.restart, 'Updates may have been lost. Subscribe again'),
    });
    session.watchedEntities += entities.length;
    this.ended.on(() => {
      watch.stop();
      session.watchedEntities -= entities.length;
    });
    if (isVisitor(session.scope))
      this.ended.on(session.dashboardsChanged.on(() => recheck(followed.ids)));
    await withTimeout(watch.ready, WATCH_TIMEOUT_MS, 'Subscribing');
    // A customer may have lost an entity between the check and the watch.
    if (session.scope.kind === 'customer') await check(followed.ids);
    await handler.start();
    for (const update of early) pass(update, true);
    early = undefined;
  }

  /**
   * Runs `refresh` now, then at intervals and after each `cause`, never twice at once nor back to back.
   * If the cause tells of all changes, the interval is only a safeguard.
   */
  async poll(
    refresh: () => Promise<void>,
    cause?: Signal,
    { minPauseMs = MIN_REFRESH_PAUSE_MS, tellsOfAll = cause !== undefined } = {},
  ): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    let state: 'running' | 'runningStale' | 'waiting' | 'due' = 'running';
    const { settings } = this.session.services;
    const intervalMs = tellsOfAll
      ? POLL_MS
      : settings.TB_SERVER_WS_DYNAMIC_PAGE_LINK_REFRESH_INTERVAL_SEC * 1000;
    let restsUntil = 0;
    let costsMs = new Array<number>(COSTS_COMPARED).fill(0);
    const schedule = (isDue: boolean): void => {
      clearTimeout(timer);
      state = isDue ? 'due' : 'waiting';
      if (this.isOpen)
        timer = setTimeout(
          () => void run().catch((error: unknown) => this.session.fail(this, error)),
          Math.max(minPauseMs, restsUntil - performance.now(), isDue ? 0 : intervalMs),
        );
    };
    const isStale = (): boolean => state === 'runningStale';
    const run = async (): Promise<void> => {
      state = 'running';
      const startedAt = performance.now();
      await refresh();
      // So that a costly query takes no more than a tenth of one connection's time. The least of
      // several counts, since a cheap one is slow too while the database is busy with something else.
      costsMs = [...costsMs.slice(1), performance.now() - startedAt];
      restsUntil = performance.now() + Math.min(POLL_MS, 10 * Math.min(...costsMs));
      schedule(isStale());
    };
    if (!this.isOpen) return;
    const stop = cause?.on(() => {
      if (state === 'running') state = 'runningStale';
      else if (state === 'waiting') schedule(true);
    });
    this.ended.on(() => {
      clearTimeout(timer);
      stop?.();
    });
    await run();
  }
}
