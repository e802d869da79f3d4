import { CHAIN_OUTPUT_NODE, type Uuid } from '@thornbill/model';
import type { RuleChainDefinition } from '@thornbill/rules';

const NONE: readonly Uuid[] = [];
/** Where all of a chain's output nodes lead. */
const CALLER = 'caller';

/** A chain's links, by node and label. Labels match in any letter case. */
export class Links {
  private readonly targets = new Map<Uuid, Map<string, Uuid[]>>();
  private readonly outputs: ReadonlySet<Uuid>;
  private readonly omissions = new Map<Uuid, boolean>();
  private readonly meetings = new WeakMap<readonly Uuid[], boolean>();

  constructor({ links, nodes }: Pick<RuleChainDefinition, 'links' | 'nodes'>) {
    for (const { from, to, label } of links) {
      const byLabel = this.targets.get(from) ?? new Map<string, Uuid[]>();
      const key = label.toLowerCase();
      this.targets.set(from, byLabel.set(key, [...(byLabel.get(key) ?? []), to]));
    }
    this.outputs = new Set(nodes.flatMap(({ id, type }) => (type === CHAIN_OUTPUT_NODE ? id : [])));
  }

  /** One entry per matching link. */
  targetsOf(nodeId: Uuid, labels: readonly string[]): readonly Uuid[] {
    const byLabel = this.targets.get(nodeId);
    if (byLabel === undefined) return NONE;
    const [only] = labels;
    if (only !== undefined && labels.length === 1) return byLabel.get(only.toLowerCase()) ?? NONE;
    return [...new Set(labels.map((label) => label.toLowerCase()))].flatMap(
      (key) => byLabel.get(key) ?? NONE,
    );
  }

  /** Whether two of the branches that start at these nodes can come to one node. */
  canMeet(targets: readonly Uuid[]): boolean {
    let meet = this.meetings.get(targets);
    if (meet === undefined) {
      const reached = targets.flatMap((target) => [...this.reachedFrom(target)]);
      this.meetings.set(targets, (meet = new Set(reached).size < reached.length));
    }
    return meet;
  }

  /** Whether any of `ids`, which are always the same, is not on a way from the node. */
  leavesOut(nodeId: Uuid, ids: readonly Uuid[]): boolean {
    let answer = this.omissions.get(nodeId);
    if (answer === undefined) {
      const reached = this.reachedFrom(nodeId);
      this.omissions.set(nodeId, (answer = ids.some((id) => !reached.has(id))));
    }
    return answer;
  }

  private reachedFrom(start: Uuid): Set<string> {
    const reached = new Set([start]);
    for (const id of reached) {
      if (this.outputs.has(id)) reached.add(CALLER);
      for (const targets of this.targets.get(id)?.values() ?? [])
        for (const target of targets) reached.add(target);
    }
    return reached;
  }
}
