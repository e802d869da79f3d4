import type { RuleChainDefinition } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';

const NONE: readonly Uuid[] = [];

/** A chain's links, by node and label. Labels match in any letter case. */
export class Links {
  private readonly targets = new Map<Uuid, Map<string, Uuid[]>>();

  constructor(links: RuleChainDefinition['links']) {
    for (const { from, to, label } of links) {
      const byLabel = this.targets.get(from) ?? new Map<string, Uuid[]>();
      const key = label.toLowerCase();
      this.targets.set(from, byLabel.set(key, [...(byLabel.get(key) ?? []), to]));
    }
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
}
