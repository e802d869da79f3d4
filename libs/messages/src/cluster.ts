import { ROLES, type ServiceInfo } from '@thornbill/model';
import { optionalUuidOf } from './checked-ids.js';
import { type Codec, codecOf, same } from './codec.js';
import { thornbill } from './generated/proto.js';

export const serviceInfoCodec: Codec<ServiceInfo> = codecOf(
  thornbill.ServiceInfo,
  (info: ServiceInfo) => ({ ...info, roles: [...info.roles], transports: [...info.transports] }),
  ({ serviceId, roles, transports, tenantId }) => ({
    serviceId,
    roles: ROLES.filter((role) => roles.includes(role)),
    transports,
    tenantId: optionalUuidOf(tenantId),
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
