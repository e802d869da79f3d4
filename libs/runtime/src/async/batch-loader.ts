import { GroupCommit, type GroupCommitOptions } from './group-commit.js';

export interface BatchLoaderOptions<Key, Result> extends Omit<GroupCommitOptions<Key>, 'write'> {
  /** Gives a result for each key, in their order. A key may come twice. */
  load(keys: Key[]): Promise<readonly Result[]>;
}

interface Lookup<Key, Result> {
  readonly key: Key;
  result?: Result | undefined;
}

/** Gathers concurrent look-ups into one query, as `GroupCommit` gathers writes. It caches nothing. */
export class BatchLoader<Key, Result> {
  private readonly lookups: GroupCommit<Lookup<Key, Result>>;

  constructor(options: BatchLoaderOptions<Key, Result>) {
    this.lookups = new GroupCommit({
      ...options,
      weigh: ({ key }) => options.weigh?.(key) ?? 1,
      write: async (lookups) => {
        const results = await options.load(lookups.map(({ key }) => key));
        for (const [index, lookup] of lookups.entries()) lookup.result = results[index];
      },
    });
  }

  /** The query starts after this call, so it sees every write that ended before. */
  load(key: Key): Promise<Result> {
    const lookup: Lookup<Key, Result> = { key };
    return new Promise((resolve, reject) => {
      this.lookups.add(lookup, (error) =>
        error ? reject(error) : resolve(lookup.result as Result),
      );
    });
  }
}
