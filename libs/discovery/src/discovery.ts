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

  /** Everyone who joined before this call, which `members` may not show yet. Rejects if unknown. */
  abstract freshMembers(): Promise<readonly ServiceInfo[]>;

  abstract join(): Promise<void>;

  abstract leave(): Promise<void>;
}
