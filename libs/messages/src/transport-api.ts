import type { QueueRoute, Uuid } from '@thornbill/model';
import { createHash } from 'node:crypto';
import { optionalUuidOf } from './checked-ids.js';
import type { Call } from './cluster.js';
import { type Codec, codecOf } from './codec.js';
import { thornbill } from './generated/proto.js';

export interface TransportDevice {
  readonly id: Uuid;
  readonly tenantId: Uuid;
  readonly customerId?: Uuid | undefined;
  readonly name: string;
  readonly profileId: Uuid;
}

export interface TransportProfile {
  readonly id: Uuid;
  readonly name: string;
  readonly transportType: string;
  readonly ruleChainId?: Uuid | undefined;
  readonly queueName?: string | undefined;
  readonly ackInvalidPayloads: boolean;
}

export interface TransportTenant {
  readonly id: Uuid;
  readonly castNumericStrings: boolean;
  /** This month's device messages or data points are used up. */
  readonly isQuotaSpent: boolean;
  /** The tenant's own queues first, then the system's. */
  readonly queues: readonly QueueRoute[];
}

/** A call whose answer is cached. Whoever changes the answer announces `cacheKey` as stale. */
export interface Lookup<Found> extends Call<string, Found | null> {
  cacheKey(key: string): string;
}

const keyCodec: Codec<string> = codecOf(
  thornbill.Lookup,
  (key: string) => ({ key }),
  ({ key }) => key,
);

export const deviceByToken: Lookup<TransportDevice> = {
  pattern: 'deviceByToken',
  // Hashed, so that neither Redis nor a notification holds a token.
  cacheKey: (token) => `credentials:${createHash('sha256').update(token).digest('base64url')}`,
  input: keyCodec,
  output: codecOf(
    thornbill.TransportDevice,
    (device: TransportDevice | null) => device ?? {},
    ({ id, tenantId, customerId, name, profileId }) =>
      id ? { id, tenantId, customerId: optionalUuidOf(customerId), name, profileId } : null,
  ),
};

export const profileById: Lookup<TransportProfile> = {
  pattern: 'profileById',
  cacheKey: (id) => `transportProfile:${id}`,
  input: keyCodec,
  output: codecOf(
    thornbill.TransportProfile,
    (profile: TransportProfile | null) => profile ?? {},
    ({ id, name, transportType, ruleChainId, queueName, ackInvalidPayloads }) =>
      id
        ? {
            id,
            name,
            transportType,
            ruleChainId: optionalUuidOf(ruleChainId),
            queueName: queueName || undefined,
            ackInvalidPayloads,
          }
        : null,
  ),
};

export const tenantById: Lookup<TransportTenant> = {
  pattern: 'tenantById',
  cacheKey: (id) => `transportTenant:${id}`,
  input: keyCodec,
  output: codecOf(
    thornbill.TransportTenant,
    (tenant: TransportTenant | null) => (tenant ? { ...tenant, queues: [...tenant.queues] } : {}),
    ({ id, castNumericStrings, isQuotaSpent, queues }) =>
      id ? { id, castNumericStrings, isQuotaSpent, queues } : null,
  ),
};
