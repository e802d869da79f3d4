import { ROLES, type ServiceInfo } from '@thornbill/model';
import { optionalUuidOf } from './checked-ids.js';
import { type Codec, codecOf, same } from './codec.js';
import { thornbill } from './generated/proto.js';

/** By name, the settings that must be the same on every service. */
export type SharedSettings = Readonly<Record<string, string>>;

/** What a service registers in ZooKeeper. */
export interface Member {
  readonly info: ServiceInfo;
  readonly sharedSettings: SharedSettings;
}

export const memberCodec: Codec<Member> = codecOf(
  thornbill.ServiceInfo,
  ({ info, sharedSettings }: Member) => ({
    ...info,
    roles: [...info.roles],
    transports: [...info.transports],
    sharedSettings,
  }),
  ({ serviceId, roles, transports, tenantId, sharedSettings }) => ({
    info: {
      serviceId,
      roles: ROLES.filter((role) => roles.includes(role)),
      transports,
      tenantId: optionalUuidOf(tenantId),
    },
    sharedSettings,
  }),
);

export interface Request {
  readonly id: string;
  readonly pattern: string;
  /** The service id of the caller. */
  readonly replyTo: string;
  readonly expiresAt: number;
  readonly payload: Uint8Array;
}

export const requestCodec: Codec<Request> = codecOf(
  thornbill.Request,
  same<Request>,
  same<Request>,
);

export interface Response {
  readonly id: string;
  readonly payload?: Uint8Array | null;
  readonly error?: string | null;
}

export const responseCodec: Codec<Response> = codecOf(
  thornbill.Response,
  same<Response>,
  same<Response>,
);

/** One kind of request, and its answer. */
export interface Call<Input, Output> {
  readonly pattern: string;
  /** A second delivery would get another answer, so it is not sent again while it waits. */
  readonly isUnrepeatable?: boolean;
  readonly input: Codec<Input>;
  readonly output: Codec<Output>;
}
