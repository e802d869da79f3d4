import type { EntityId, Uuid } from '@thornbill/model';
import { entityIdOf, uuidOf } from './checked-ids.js';
import { type Codec, codecOf, same } from './codec.js';
import { thornbill } from './generated/proto.js';

/** Work for whichever tb-core owns the entity's partition. */
export interface CoreMessage {
  readonly tenantId: Uuid;
  readonly entityId: EntityId;
  readonly task: { readonly kind: 'purgeEntity' };
}

export const coreMessageCodec: Codec<CoreMessage> = codecOf(
  thornbill.CoreMessage,
  ({ tenantId, entityId, task: { kind, ...fields } }: CoreMessage) => ({
    tenantId,
    entityType: entityId.entityType,
    entityId: entityId.id,
    [kind]: fields,
  }),
  (decoded) => {
    if (decoded.task === undefined) throw new Error('The record holds no known task');
    return {
      tenantId: uuidOf(decoded.tenantId),
      entityId: entityIdOf(decoded.entityType, decoded.entityId),
      task: { kind: decoded.task },
    };
  },
);

export interface UsageReport {
  readonly tenantId: Uuid;
  readonly ts: number;
  readonly counts: Readonly<Record<string, number>>;
}

export const usageReportCodec: Codec<UsageReport> = codecOf(
  thornbill.UsageReport,
  same<UsageReport>,
  ({ tenantId, ts, counts }) => ({ tenantId: uuidOf(tenantId), ts, counts }),
);
