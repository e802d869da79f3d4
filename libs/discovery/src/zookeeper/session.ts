import { type Settings, withTimeout } from '@thornbill/runtime';
import type { SecureContext } from 'node:tls';
import zookeeper, { type ACL, type Client, type Stat } from 'node-zookeeper-client';
import { connectionManagerOf, connectOverTls } from './connect-over-tls.js';
import { watchForSilence } from './silence-watch.js';

const RECONNECT_PAUSE_MS = 300;
const CLOSE_TIMEOUT_MS = 1000;
/** The library's types leave these out. */
const ACCESS = zookeeper.ACL as unknown as Record<'OPEN_ACL_UNSAFE' | 'CREATOR_ALL_ACL', ACL[]>;

type Callback<Result> = (error: unknown, result: Result) => void;

export class ZooKeeperError extends Error {
  readonly isNoNode: boolean;

  /** The library's exceptions are not `Error`s. */
  constructor(exception: unknown) {
    const { name, code } = exception as { name?: string; code?: number };
    super(`ZooKeeper answered ${name ?? 'with an error'}`);
    this.isNoNode = code === zookeeper.Exception.NO_NODE;
  }
}

export function isNoNode(error: unknown): boolean {
  return error instanceof ZooKeeperError && error.isNoNode;
}

/** One ZooKeeper session. Each call has a deadline: one made while disconnected may never return. */
export class ZooKeeperSession {
  /** The library never recovers from an expiry. */
  isOver = false;
  private readonly client: Client;
  private readonly access: ACL[];
  private readonly pending = new Set<(error: Error) => void>();
  private readonly stopWatching: () => void;

  constructor(settings: Settings, onStateChange: () => void, tls?: SecureContext) {
    this.client = zookeeper.createClient(settings.ZOOKEEPER_URL.replaceAll(' ', ''), {
      sessionTimeout: settings.ZOOKEEPER_SESSION_TIMEOUT_MS,
      spinDelay: RECONNECT_PAUSE_MS,
    });
    if (tls !== undefined) connectOverTls(this.client, tls);
    const { THORNBILL_ZOOKEEPER_USERNAME: user, THORNBILL_ZOOKEEPER_PASSWORD: password } = settings;
    if (user !== undefined)
      this.client.addAuthInfo('digest', Buffer.from(`${user}:${password ?? ''}`));
    this.access = user === undefined ? ACCESS.OPEN_ACL_UNSAFE : ACCESS.CREATOR_ALL_ACL;
    this.client.on('expired', () => this.end());
    this.client.on('state', onStateChange);
    this.client.connect();
    this.stopWatching = watchForSilence(this.client, () => this.pending.size > 0);
  }

  get id(): string {
    return this.client.getSessionId().toString('hex');
  }

  /** As agreed with the server, which has bounds of its own. */
  get timeoutMs(): number {
    return this.client.getSessionTimeout();
  }

  makeDirectory(path: string): Promise<string> {
    return this.call((done) => this.client.mkdirp(path, this.access, done));
  }

  /** Returns the new node's path. */
  createEphemeralSequential(prefix: string, data: Uint8Array): Promise<string> {
    const mode = zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL;
    return this.call((done) =>
      this.client.create(prefix, Buffer.from(data), this.access, mode, done),
    );
  }

  /** A write passes through the leader, so reads after it are not those of a server left behind. */
  touch(path: string): Promise<Stat> {
    return this.call((done) => this.client.setData(path, Buffer.alloc(0), done));
  }

  /** The watcher fires once. Passing the same function again does not add a second. */
  children(path: string, watcher: () => void): Promise<string[]> {
    return this.call((done) => this.client.getChildren(path, watcher, done));
  }

  read(path: string): Promise<{ data: Buffer | undefined; sessionId: string }> {
    return this.call((done) =>
      this.client.getData(path, (error, data, stat?: Stat) => {
        done(error, { data, sessionId: stat?.ephemeralOwner.toString('hex') ?? '' });
      }),
    );
  }

  remove(path: string): Promise<void> {
    return this.call((done) => this.client.remove(path, (error) => done(error, undefined)));
  }

  /** Ends the session, and with it our node, at once if the server can be reached. */
  async close(): Promise<void> {
    this.end();
    // The library makes its socket on the tick after `connect`, and `close` needs it.
    await new Promise((resolve) => process.nextTick(resolve));
    const wasConnected = this.client.getState() === zookeeper.State.SYNC_CONNECTED;
    const closed = new Promise<void>((resolve) => this.client.once('disconnected', resolve));
    this.client.close();
    if (wasConnected) await withTimeout(closed, CLOSE_TIMEOUT_MS, 'Closing').catch(() => undefined);
    // It would wait for ever for a silent server to close the socket.
    connectionManagerOf(this.client).socket?.destroy();
  }

  private end(): void {
    this.isOver = true;
    this.stopWatching();
    for (const fail of this.pending) fail(new Error('The ZooKeeper session is over'));
  }

  private call<Result>(start: (done: Callback<Result>) => void): Promise<Result> {
    if (this.isOver) return Promise.reject(new Error('The ZooKeeper session is over'));
    let fail: (error: Error) => void;
    const answer = new Promise<Result>((resolve, reject) => {
      this.pending.add((fail = reject));
      start((error, result) => (error ? reject(new ZooKeeperError(error)) : resolve(result)));
    });
    return withTimeout(answer, this.timeoutMs / 2, 'A call to ZooKeeper').finally(() =>
      this.pending.delete(fail),
    );
  }
}
