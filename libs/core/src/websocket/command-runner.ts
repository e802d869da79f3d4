import { type Scope, type TenantLimits, type User, userScope } from '@thornbill/entities';
import { KeyedMutex, Signal } from '@thornbill/runtime';
import { toApiError } from '../rest/api-error.js';
import type { Connection } from './connection.js';
import type { Command } from './envelopes.js';
import { CloseCode, errorFrame, FrameError } from './protocol.js';
import type { SocketServices } from './socket-services.js';
import { type SessionContext, Subscription } from './subscription.js';

const MAX_SUBSCRIPTIONS = 10_000;
const MAX_WAITING_COMMANDS = 10_000;
/** Commands with one id share a lane, and so keep their order. */
const LANES = 8;

/** Runs one user's commands on one connection, and holds the subscriptions that they make. */
export class CommandRunner implements SessionContext {
  readonly scope: Scope;
  readonly alarmsChanged = new Signal();
  readonly dashboardsChanged = new Signal();
  watchedEntities = 0;
  private readonly subscriptions = new Map<number, Subscription>();
  private readonly lanes = new KeyedMutex<number>();
  private waiting = 0;

  constructor(
    readonly user: User,
    /** The tenant profile's. */
    public limits: TenantLimits,
    readonly connection: Connection,
    readonly services: SocketServices,
  ) {
    this.scope = userScope(user);
  }

  enqueue(command: Command): void {
    if (++this.waiting > MAX_WAITING_COMMANDS)
      return this.connection.close(CloseCode.policy, 'Too many commands');
    void this.lanes.run(Math.abs(command.cmdId) % LANES, () => {
      this.waiting--;
      return this.connection.isOpen ? this.run(command) : undefined;
    });
  }

  endAll(): void {
    for (const subscription of this.subscriptions.values()) subscription.end();
  }

  fail(subscription: Subscription, err: unknown): void {
    if (!subscription.isOpen) return;
    const { status, message } = toApiError(err);
    if (status === 500)
      this.services.logger.error({ err, type: subscription.type }, 'A WebSocket command failed');
    const { cmdId } = subscription;
    subscription.send(
      status === 400 || status === 413
        ? errorFrame(cmdId, FrameError.badRequest, message)
        : errorFrame(cmdId, FrameError.internal, 'Failed to fetch data!'),
    );
    if (subscription.type !== 'TIMESERIES_HISTORY') this.subscriptions.get(cmdId)?.end();
  }

  private async run({ type, cmdId, kind, fields }: Command): Promise<void> {
    const refuse = (code: number, message: string): void =>
      this.connection.send(cmdId, errorFrame(cmdId, code, message));
    if (cmdId < 0) {
      refuse(FrameError.badRequest, 'Cmd id is negative value!');
      return;
    }
    if (!kind.access.includes(this.user.authority)) {
      refuse(FrameError.unauthorized, 'Unauthorized');
      return;
    }
    const previous = this.subscriptions.get(cmdId);
    if (type === 'ENTITY_COUNT' && previous?.type === type) return;
    if (kind.run === undefined || fields.unsubscribe === true) return previous?.end();
    // History is no subscription, so it neither ends one nor counts as one.
    const isHistory = type === 'TIMESERIES_HISTORY';
    if (!isHistory) previous?.end();
    const subscription = new Subscription(cmdId, type, this);
    if (!isHistory && !this.admit(subscription)) {
      this.connection.close(CloseCode.policy, 'Max subscriptions limit reached!');
      return;
    }
    try {
      await kind.run(fields, subscription, previous);
    } catch (error) {
      this.fail(subscription, error);
    }
  }

  private admit(subscription: Subscription): boolean {
    if (this.subscriptions.size >= MAX_SUBSCRIPTIONS) return false;
    const release = this.services.quotas.take('Subscriptions', this.user, this.limits);
    if (release === undefined) return false;
    this.subscriptions.set(subscription.cmdId, subscription);
    subscription.ended.on(() => {
      release();
      this.subscriptions.delete(subscription.cmdId);
    });
    return true;
  }
}
