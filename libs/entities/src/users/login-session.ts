import type { Uuid } from '@thornbill/model';
import { table } from '../common/table.js';

/** Where a request came from. */
export interface ClientInfo {
  readonly clientAddress: string;
  readonly userAgent: string | null;
}

/** What a user sees of one of its logins. Its tokens hold without it, until they are revoked. */
export interface LoginSession extends ClientInfo {
  readonly id: Uuid;
  readonly userId: Uuid;
  readonly tokenEpoch: number;
  readonly createdTime: number;
  /** When it last got tokens. */
  readonly renewedTime: number;
  /** Of its last refresh token. */
  readonly expiryTime: number;
  readonly providerName: string | null;
  readonly impersonatorName: string | null;
}

export const loginSessionTable = table<LoginSession>(
  'login_session',
  {
    id: 'uuid',
    userId: 'uuid',
    tokenEpoch: 'int',
    createdTime: 'bigint',
    renewedTime: 'bigint',
    expiryTime: 'bigint',
    clientAddress: 'text',
    userAgent: 'text',
    providerName: 'text',
    impersonatorName: 'text',
  },
  ['id'],
);
