import { Database } from '@thornbill/database';
import { AdminSettings, type SettingsKey, systemScope } from '@thornbill/entities';
import { QuotaSpentError } from '@thornbill/model';
import { describeIssues, type NodeContext, NodeDefinitionError } from '@thornbill/rule-engine';
import type { z } from 'zod';

const SENDING = systemScope('rule nodes that send through the system');

/** The operator's account with a provider, which nodes use and tenants never see. */
export async function systemAccount<Schema extends z.ZodType>(
  context: NodeContext,
  key: SettingsKey,
  schema: Schema,
  quota?: 'email' | 'sms',
): Promise<z.output<Schema>> {
  if (quota && context.tenant.disabledFeatures.includes(quota)) throw new QuotaSpentError(quota);
  const stored = await context
    .use(Database)
    .retryDuringOutage(() => context.use(AdminSettings).reveal(SENDING, key));
  const { data, success } = schema.safeParse(stored);
  if (!success) throw new Error(`The system's ${key} settings are missing or incomplete`);
  return data;
}

/** The node's own account. Its fields may hold anything while the system's is used, so they are checked only now. */
export function ownAccount<Schema extends z.ZodType>(
  schema: Schema,
  given: unknown,
): z.output<Schema> {
  const { data, error } = schema.safeParse(given);
  if (error !== undefined) throw new NodeDefinitionError(describeIssues(error));
  return data;
}
