import type { RuleChain } from '@thornbill/rules';
import { z } from 'zod';
import {
  document,
  flag,
  name,
  optionalIdOf,
  orElse,
  readOnly,
  reference,
  tenantEntityFields,
  withIds,
  without,
} from '../rest/schemas.js';

export const ruleChainType = orElse(z.enum(['CORE', 'EDGE']), 'CORE');

export const ruleChainSchema = z
  .object({
    ...tenantEntityFields,
    name,
    type: ruleChainType,
    root: flag,
    firstRuleNodeId: readOnly(reference),
    debugMode: flag,
    configuration: document,
    additionalInfo: document,
  })
  .transform((body) => ({
    ...without('root', 'tenantId', 'firstRuleNodeId')(body),
    isDefault: body.root,
  }));

export type RuleChainJson = z.input<typeof ruleChainSchema>;

export function ruleChainJson(chain: RuleChain): RuleChainJson {
  const { isDefault, ...fields } = withIds('RULE_CHAIN', chain);
  const firstRuleNodeId = optionalIdOf('RULE_NODE', chain.firstRuleNodeId);
  return { ...fields, root: isDefault, firstRuleNodeId, externalId: null };
}
