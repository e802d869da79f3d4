import { Feature } from '@thornbill/entities';
import { moveNodeStates } from './migrations/move-node-states.js';
import { ruleChainKind, ruleLinkTable, ruleNodeTable } from './rule-chain.js';
import { RuleChainService } from './rule-chain.service.js';

export * from './node-types.js';
export {
  type DebugSettings,
  type RuleChain,
  type RuleChainDefinition,
  ruleChainKind,
  type RuleNodeDefinition,
} from './rule-chain.js';
export * from './rule-chain.service.js';
export type { RuleGraph, RuleNodeDraft } from './rule-graph.js';

export const ruleChainsFeature = new Feature({
  kinds: [ruleChainKind],
  tables: [
    { table: ruleLinkTable, deletion: 'cascade', onTransfer: 'keep' },
    { table: ruleNodeTable, deletion: 'cascade' },
  ],
  migrations: [moveNodeStates],
  services: [RuleChainService],
});
