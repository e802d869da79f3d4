import type { Uuid } from '@thornbill/model';
import type { RuleChainDefinition, RuleNodeDefinition } from '@thornbill/rules';
import type { Branch } from '../delivery.js';
import type { Outcome } from '../nodes/outcome.js';

export interface NodeResult {
  readonly kind: 'result';
  readonly branch: Branch;
  readonly outcome: Outcome;
}

export interface ReportStats {
  readonly kind: 'reportStats';
}

export type AppMail =
  | Branch
  | ReportStats
  /** Without a tenant, every tenant. */
  | { readonly kind: 'reload'; readonly tenantId?: Uuid };

export type TenantMail = Branch | ReportStats | { readonly kind: 'reload' };

export type ChainMail =
  | Branch
  | NodeResult
  | ReportStats
  | { readonly kind: 'update'; readonly chain: RuleChainDefinition };

export type NodeMail =
  Branch | ReportStats | { readonly kind: 'update'; readonly definition: RuleNodeDefinition };

export interface NodeStats {
  readonly tenantId: Uuid;
  readonly nodeId: Uuid;
  readonly nodeType: string;
  readonly processed: number;
  readonly failed: number;
}

/** For an actor's `undelivered`: a branch that it cannot take further fails. */
export function failIfBranch(mail: AppMail | ChainMail, cause: Error): void {
  if (mail.kind === 'message') mail.fail(cause);
}
