import {
  castNumericStrings,
  type JsonObject,
  keyProblem,
  toValues,
  type Values,
} from '@thornbill/model';
import type { TenantOptions } from '@thornbill/rule-engine';

export interface StorableValues {
  readonly values: Values;
  /** Set if some keys cannot be stored. Their siblings still are. */
  readonly refused?: { readonly members: JsonObject; readonly problem: string } | undefined;
}

export function storableValues(members: JsonObject, tenant: TenantOptions): StorableValues {
  if (tenant.castNumericStrings) castNumericStrings(members);
  const values = toValues(members);
  let refused: StorableValues['refused'];
  for (const key of values.keys()) {
    const problem = keyProblem(key);
    if (problem === undefined) continue;
    refused ??= { members: new Map(), problem };
    refused.members.set(key, members.get(key) ?? null);
    values.delete(key);
  }
  return { values, refused };
}
