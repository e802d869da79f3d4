import {
  type Caller,
  isApiKey,
  NO_LIMITS,
  type TenantLimits,
  type User,
} from '@thornbill/entities';
import { Signal } from '@thornbill/runtime';
import type { WebSocket } from 'ws';
import { toApiError, unauthenticated } from '../rest/api-error.js';
import { CommandRunner } from './command-runner.js';
import { Connection } from './connection.js';
import type { Envelope } from './envelopes.js';
import { CloseCode, errorFrame, FrameError } from './protocol.js';
import type { SocketServices } from './socket-services.js';

const AUTHENTICATION_TIMEOUT_MS = 10_000;
/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_MESSAGES_BEFORE_LOGIN = 100;

/** One client: who it is, for as long as its token holds, and the messages that it sends. */
export class SocketSession {
  readonly authenticated = new Signal<User>();
  readonly closed = new Signal();
  readonly connection: Connection;
  private runner: CommandRunner | undefined;
  private token: string | undefined;
  /** What came while the token was being checked. Null is a message that could not be read. */
  private readonly early: (Envelope | null)[] = [];

  constructor(
    private readonly socket: WebSocket,
    read: (text: string) => Envelope,
    queryToken: string | null,
    private readonly services: SocketServices,
  ) {
    const timer = setTimeout(() => {
      if (this.runner === undefined)
        this.connection.close(CloseCode.policy, 'Authentication timed out');
    }, AUTHENTICATION_TIMEOUT_MS);
    this.connection = new Connection(socket, () => {
      clearTimeout(timer);
      this.runner?.endAll();
      this.closed.emit();
    });
    socket.on('message', (data: Buffer) => {
      let envelope: Envelope | null;
      try {
        envelope = read(data.toString());
      } catch {
        envelope = null;
      }
      if (this.connection.isOpen) this.receive(envelope);
    });
    if (queryToken !== null) void this.logIn(queryToken, CloseCode.serverError);
  }

  get user(): User | undefined {
    return this.runner?.user;
  }

  get hasApiKey(): boolean {
    return isApiKey(this.token ?? '');
  }

  onAlarmsChanged(): void {
    this.runner?.alarmsChanged.emit();
  }

  onDashboardsChanged(): void {
    this.runner?.dashboardsChanged.emit();
  }

  /** Closes the connection if its token was revoked, and takes up the tenant's present limits. */
  async recheck(): Promise<void> {
    const { runner, token } = this;
    if (runner === undefined || token === undefined) return;
    try {
      const { tokens } = this.services;
      const user = isApiKey(token)
        ? (await tokens.userOfKey(token)).user
        : await tokens.requireUnrevoked(token);
      // A key outlives its user's move to another customer.
      if (user.customerId !== runner.user.customerId) throw unauthenticated('The user was moved');
      runner.limits = await this.applyLimits(runner.user);
    } catch (err) {
      if (toApiError(err).status === 401)
        this.connection.close(CloseCode.policy, 'The token was revoked');
      else this.services.warn({ err }, 'A WebSocket session could not be checked');
    }
  }

  private receive(envelope: Envelope | null): void {
    const { runner, connection } = this;
    if (runner !== undefined) {
      if (envelope === null)
        connection.send(1, errorFrame(1, FrameError.badRequest, 'Failed to parse the payload'));
      for (const command of envelope?.commands ?? []) runner.enqueue(command);
      return;
    }
    if (this.token === undefined) {
      if (envelope === null)
        return connection.close(CloseCode.badData, 'Failed to parse the payload');
      if (envelope.token === undefined)
        return connection.close(CloseCode.policy, 'Auth cmd is missing');
      void this.logIn(envelope.token, CloseCode.badData);
    }
    if (this.early.push(envelope) >= MAX_MESSAGES_BEFORE_LOGIN) this.socket.pause();
  }

  private async logIn(token: string, refusalCode: number): Promise<void> {
    this.token = token;
    const { services, connection } = this;
    try {
      const { user, expiryTime } = await this.holderOf(token);
      const limits = await this.applyLimits(user);
      if (!connection.isOpen) return;
      const release = services.quotas.take('Sessions', user, limits);
      if (release === undefined) {
        connection.close(CloseCode.policy, 'Max sessions limit reached!');
        return;
      }
      this.closed.on(release);
      this.closeAt(expiryTime);
      this.runner = new CommandRunner(user, limits, connection, services);
      this.authenticated.emit(user);
      for (const envelope of this.early.splice(0)) this.receive(envelope);
    } catch (error) {
      const { status, message } = toApiError(error);
      connection.close(status === 401 ? refusalCode : CloseCode.serverError, message);
    } finally {
      this.socket.resume();
    }
  }

  private async holderOf(token: string): Promise<{ user: Caller; expiryTime: number }> {
    const { tokens } = this.services;
    if (isApiKey(token)) return tokens.userOfKey(token);
    const user = await tokens.userOf(token, 'access');
    if (user.session.pending) throw unauthenticated('The login still needs its second factor');
    return { user, expiryTime: tokens.expiryTimeOf(token) };
  }

  private closeAt(expiryTime: number): void {
    const expire = (): void => {
      if (Date.now() >= expiryTime) this.connection.close(CloseCode.policy, 'Token has expired');
      else this.closeAt(expiryTime);
    };
    const timer = setTimeout(expire, Math.min(expiryTime - Date.now(), MAX_TIMER_MS));
    this.closed.on(() => clearTimeout(timer));
  }

  private async applyLimits({ tenantId }: User): Promise<TenantLimits> {
    const limits =
      tenantId === null ? NO_LIMITS : await this.services.tenants.cachedLimits(tenantId);
    this.connection.limit(limits.wsUpdatesPerSessionRateLimit, limits.wsMsgQueueLimitPerSession);
    return limits;
  }
}
