import { apiJson } from '@thornbill/entities';
import { type RuleChain, ruleChainKind } from '@thornbill/rules';
import { z } from 'zod';
import {
  document,
  flag,
  name,
  orElse,
  readOnly,
  reference,
  tenantEntityFields,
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
    problem: readOnly(z.string()).describe(
      'In a page with `includeProblems`, the first problem of the chain or its nodes.',
    ),
  })
  .transform((body) => ({
    ...without('root', 'tenantId', 'firstRuleNodeId', 'problem')(body),
    isDefault: body.root,
  }));

export type RuleChainJson = z.input<typeof ruleChainSchema>;

export function ruleChainJson(chain: RuleChain): RuleChainJson {
  return apiJson(ruleChainKind, chain);
}
