import type { QueueRoute, Uuid } from '@thornbill/model';
import { createHash } from 'node:crypto';
import { optionalUuidOf } from './checked-ids.js';
import type { Call } from './cluster.js';
import { type Codec, codecOf } from './codec.js';
import { thornbill } from './generated/proto.js';
import type { ProfileSchemas } from './profile-schemas.js';

export interface TransportDevice {
  readonly id: Uuid;
  readonly tenantId: Uuid;
  readonly customerId?: Uuid | undefined;
  readonly name: string;
  readonly profileId: Uuid;
  /** `MQTT_BASIC` is told apart by what its id is made of: `MQTT_CLIENT_ID`, `MQTT_USER_NAME` or `MQTT_PAIR`. */
  readonly credentialsType: string;
  /** Of `MQTT_BASIC` credentials that have a password. */
  readonly passwordHash: string;
  /** Other credentials pair this text, as their user name, with a client id. */
  readonly isAlsoUserName: boolean;
  readonly isGateway: boolean;
  readonly keepsChildrenActive: boolean;
  /** The device's own power saving, in place of its profile's. */
  readonly awakeMs: number;
  /** The kinds of dead letter, `readings` or `refused`, of which it may cause no more. Undefined if none. */
  readonly fullLetterKinds?: string[] | undefined;
}

export interface TransportProfile {
  readonly id: Uuid;
  readonly name: string;
  readonly transportType: string;
  readonly ruleChainId?: Uuid | undefined;
  readonly queueName?: string | undefined;
  readonly ackInvalidPayloads: boolean;
  /** Set if any differs from its default. */
  readonly topics?:
    Readonly<Record<'telemetry' | 'attributes' | 'attributeUpdates', string>> | undefined;
  readonly protobuf?:
    (ProfileSchemas & { readonly acceptsJson: boolean; readonly sendsJson: boolean }) | undefined;
  /** How long a CoAP device listens after each request. 0 if it always does. */
  readonly awakeMs: number;
}

export interface TransportTenant {
  readonly id: Uuid;
  readonly castNumericStrings: boolean;
  /** This month's device messages or data points are used up. */
  readonly isQuotaSpent: boolean;
  /** The tenant's own queues first, then the system's. */
  readonly queues: readonly QueueRoute[];
  /** The `transport…RateLimit` fields of its profile that are set. Undefined if none is. */
  readonly rateLimits?: Readonly<Record<string, string>> | undefined;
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

/** The id of credentials that are not looked up by their own text. */
export function credentialsIdOf(text: string): string {
  return createHash('sha3-256').update(text).digest('hex');
}

export function passwordHashOf(deviceId: Uuid, password: string): string {
  return credentialsIdOf(`${deviceId}:${password}`);
}

export function toTransportDevice(fields: object): TransportDevice {
  const {
    id,
    tenantId,
    customerId,
    name,
    profileId,
    credentialsType,
    passwordHash,
    isAlsoUserName,
    isGateway,
    keepsChildrenActive,
    awakeMs,
    fullLetterKinds,
  } = fields as thornbill.TransportDevice;
  return {
    id,
    tenantId,
    customerId: optionalUuidOf(customerId),
    name,
    profileId,
    credentialsType,
    passwordHash,
    isAlsoUserName,
    isGateway,
    keepsChildrenActive,
    awakeMs,
    fullLetterKinds: fullLetterKinds.length > 0 ? fullLetterKinds : undefined,
  };
}

/** By the id of its credentials, of any type. An access token is its own id. */
export const deviceByToken: Lookup<TransportDevice> = {
  pattern: 'deviceByToken',
  // Hashed, so that neither Redis nor a service event holds a token.
  cacheKey: (token) => `credentials:${createHash('sha256').update(token).digest('base64url')}`,
  input: keyCodec,
  output: codecOf(
    thornbill.TransportDevice,
    (device: TransportDevice | null) => device ?? {},
    (decoded) => (decoded.id ? toTransportDevice(decoded) : null),
  ),
};

export const profileById: Lookup<TransportProfile> = {
  pattern: 'profileById',
  cacheKey: (id) => `transportProfile:${id}`,
  input: keyCodec,
  output: codecOf(
    thornbill.TransportProfile,
    (profile: TransportProfile | null) => profile ?? {},
    ({
      id,
      name,
      transportType,
      ruleChainId,
      queueName,
      ackInvalidPayloads,
      topics,
      protobuf,
      awakeMs,
    }) =>
      id
        ? {
            id,
            name,
            transportType,
            ruleChainId: optionalUuidOf(ruleChainId),
            queueName: queueName || undefined,
            ackInvalidPayloads,
            topics: topics ?? undefined,
            protobuf: protobuf ?? undefined,
            awakeMs,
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
    ({ id, castNumericStrings, isQuotaSpent, queues, rateLimits }) =>
      id
        ? {
            id,
            castNumericStrings,
            isQuotaSpent,
            queues,
            rateLimits: Object.keys(rateLimits).length > 0 ? rateLimits : undefined,
          }
        : null,
  ),
};
