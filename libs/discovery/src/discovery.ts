import type { ServiceInfo } from '@thornbill/model';
import { Signal } from '@thornbill/runtime';

/** Who is alive. */
export abstract class Discovery {
  /** The topology-change event: `members` is different. */
  readonly changed = new Signal();

  /**
   * The members among which partitions are shared, this process included. Empty whenever this
   * process cannot prove that it is one, so that it then owns nothing.
   */
  abstract get members(): readonly ServiceInfo[];

  /**
   * Everyone who joined before this call, which `members` may not show yet. Rejects if unknown.
   * Each call costs a write to ZooKeeper.
   */
  abstract freshMembers(): Promise<readonly ServiceInfo[]>;

  /** The same at no cost to a member, who waits up to two seconds for its next regular check. */
  nextMembers(): Promise<readonly ServiceInfo[]> {
    return this.freshMembers();
  }

  abstract join(): Promise<void>;

  abstract leave(): Promise<void>;
}
