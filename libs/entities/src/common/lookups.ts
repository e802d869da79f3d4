import { Injectable } from '@nestjs/common';
import { Cache } from '@thornbill/cache';
import { Database, type Sql, type Transaction } from '@thornbill/database';

/** Cached reads that are safe inside a transaction too. */
@Injectable()
export class Lookups {
  private readonly loaded = new WeakMap<Transaction, Map<string, object | null>>();

  constructor(
    private readonly cache: Cache,
    private readonly database: Database,
  ) {}

  /**
   * A transaction loads for itself what the cache lacks: it may see what never commits, and
   * another caller's load may be waiting for its connection. The cache is filled after the commit.
   */
  async get<Value extends object>(
    key: string,
    load: (sql: Sql) => Promise<Value | null>,
    transaction?: Transaction,
  ): Promise<Value | null> {
    const fill = (): Promise<Value | null> => this.cache.get(key, () => load(this.database));
    if (transaction === undefined) return fill();
    const own = this.loaded.get(transaction) ?? new Map<string, object | null>();
    const known = own.get(key) ?? this.cache.peek(key);
    if (known !== undefined) return known as Value;
    const value = await load(transaction);
    this.loaded.set(transaction, own.set(key, value));
    transaction.afterCommit(() => void fill().catch(() => undefined));
    return value;
  }
}
