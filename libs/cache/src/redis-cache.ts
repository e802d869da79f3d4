import {
  type Log,
  type Logger,
  type Settings,
  throttledWarning,
  withTimeout,
} from '@thornbill/runtime';
import { Cluster, type Redis } from 'ioredis';
import { createHmac, randomUUID } from 'node:crypto';
import { createRedisClient } from './redis-client.js';
import { type Lookup, SharedCache } from './shared-cache.js';

const ENTRY_TTL_MS = 5 * 60_000;
/** A load that takes longer is not kept. A tombstone lasts longer, so it outlives any that is. */
const LONGEST_LOAD_MS = 5000;
const TOMBSTONE_TTL_MS = 2 * LONGEST_LOAD_MS;
/** After a failover, another server's clock dates the entries. */
const CLOCK_MARGIN_MS = 1000;
const LOOKUP_TIMEOUT_MS = 500;
const REST_AFTER_FAILURE_MS = 1000;

// An entry is the server's time at the lookup that led to its load, then the value. A tombstone is empty.
const TIME_BYTES = 8;
const NOW = `local time = redis.call('TIME') local now = time[1] * 1000 + math.floor(time[2] / 1000)`;
const LOOK_UP = `${NOW} return {tostring(now), redis.call('GET', KEYS[1]) or ''}`;
const FILL = `${NOW}
  if now - ARGV[1] < ${LONGEST_LOAD_MS} and redis.call('GET', KEYS[1]) ~= '' then
    redis.call('SET', KEYS[1], ARGV[2], 'PX', ${ENTRY_TTL_MS})
  end`;

/**
 * Every process hears of every change, and writes the tombstones itself. So it may trust an entry
 * that was loaded since it last could have missed one: since it started, reconnected, or saw a
 * command fail. Nothing older is trusted, whatever Redis kept or brought back.
 */
export class RedisCache extends SharedCache {
  private readonly client: Redis | Cluster;
  private readonly prefix: string;
  private readonly installation: string;
  private readonly warn: Log;
  /** How many tombstones of each key are on their way. A cluster's redirections can reorder commands. */
  private readonly invalidating = new Map<string, number>();
  private trustedSince = performance.now();
  private restUntil = 0;

  constructor(settings: Settings, logger: Logger) {
    super();
    this.prefix = `${settings.TB_QUEUE_PREFIX ?? 'thornbill'}:cache:`;
    this.installation = installationOf(settings);
    this.warn = throttledWarning(logger, 30_000);
    this.client = createRedisClient(settings);
    this.client.on('error', this.onFailure);
    this.client.on('ready', () => this.invalidateAll());
    if (this.client instanceof Cluster) {
      for (const event of ['+node', '-node']) this.client.on(event, () => this.invalidateAll());
    }
  }

  async lookUp(key: string): Promise<Lookup> {
    const askedAt = performance.now();
    if (askedAt < this.restUntil || this.invalidating.has(key)) return {};
    const name = this.nameOf(key);
    try {
      const answer = this.client.callBuffer('eval', LOOK_UP, 1, name) as Promise<[Buffer, Buffer]>;
      const [time, entry] = await withTimeout(answer, LOOKUP_TIMEOUT_MS, 'Redis');
      const now = Number(time.toString());
      const ageMs = entry.length >= TIME_BYTES ? now - entry.readDoubleBE() : Infinity;
      const isTrusted = askedAt - ageMs > this.trustedSince + CLOCK_MARGIN_MS;
      return {
        value: isTrusted ? entry.subarray(TIME_BYTES) : undefined,
        fill: (value) => this.fill(name, now, value),
      };
    } catch (error) {
      this.onFailure(error);
      return {};
    }
  }

  invalidate(keys: readonly string[]): void {
    for (const key of keys) {
      this.countInvalidation(key, 1);
      void this.client
        .set(this.nameOf(key), '', 'PX', TOMBSTONE_TTL_MS)
        .catch(this.onFailure)
        .then(() => this.countInvalidation(key, -1));
    }
  }

  invalidateAll(): void {
    this.trustedSince = performance.now();
  }

  close(): void {
    this.client.disconnect();
  }

  private fill(name: string, lookedUpAt: number, value: Uint8Array): void {
    const entry = Buffer.allocUnsafe(TIME_BYTES + value.length);
    entry.set(value, entry.writeDoubleBE(lookedUpAt));
    this.client.eval(FILL, 1, name, lookedUpAt, entry).catch(this.onFailure);
  }

  private countInvalidation(key: string, change: number): void {
    const count = (this.invalidating.get(key) ?? 0) + change;
    if (count === 0) this.invalidating.delete(key);
    else this.invalidating.set(key, count);
  }

  /** Hashed, which keeps installations apart and access tokens out of the key names. */
  private nameOf(key: string): string {
    return this.prefix + createHmac('sha256', this.installation).update(key).digest('base64url');
  }

  private readonly onFailure = (err: unknown): void => {
    this.invalidateAll();
    this.restUntil = performance.now() + REST_AFTER_FAILURE_MS;
    // Only the message: the error holds the command, with the value or the password.
    this.warn({ reason: String(err) }, 'Redis is unavailable: loading without it');
  };
}

/** Transports do not know the secret key. Processes that disagree here merely share less. */
function installationOf(settings: Settings): string {
  if (settings.THORNBILL_SECRET_KEY !== undefined) return `cache:${settings.THORNBILL_SECRET_KEY}`;
  return settings.ZOOKEEPER_ENABLED
    ? JSON.stringify([
        settings.TB_KAFKA_SERVERS,
        settings.ZOOKEEPER_URL,
        settings.ZOOKEEPER_NODES_DIR,
      ])
    : randomUUID();
}
