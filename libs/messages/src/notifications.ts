import type { EntityId, Uuid } from '@thornbill/model';
import { entityIdOf, uuidOf } from './checked-ids.js';
import { type Codec, codecOf } from './codec.js';
import { thornbill } from './generated/proto.js';

/** An entity was created, updated or deleted. Receivers read its present state for themselves. */
export interface EntityChanged {
  readonly kind: 'entityChanged';
  readonly tenantId: Uuid;
  readonly entityId: EntityId;
  readonly deleted: boolean;
  readonly staleCacheKeys: readonly string[];
}

/** A message for a process, not for the owner of a partition. */
export type Notification = EntityChanged;

export const notificationCodec: Codec<Notification> = codecOf(
  thornbill.Notification,
  ({ tenantId, entityId, deleted, staleCacheKeys }: Notification) => ({
    entityChanged: {
      tenantId,
      entityType: entityId.entityType,
      entityId: entityId.id,
      deleted,
      staleCacheKeys: [...staleCacheKeys],
    },
  }),
  ({ entityChanged }): Notification => {
    if (entityChanged === null) throw new Error('The record holds no known notification');
    const { tenantId, entityType, entityId, deleted, staleCacheKeys } = entityChanged;
    return {
      kind: 'entityChanged',
      tenantId: uuidOf(tenantId),
      entityId: entityIdOf(entityType, entityId),
      deleted,
      staleCacheKeys,
    };
  },
);
