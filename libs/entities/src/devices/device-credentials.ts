import type { Sql } from '@thornbill/database';
import { deviceByToken } from '@thornbill/messages';
import { BadInputError, type Uuid } from '@thornbill/model';
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { type Entity, entityTable } from '../common/table.js';
import { checkLength } from '../common/text-checks.js';

export const CREDENTIALS_TYPES = ['ACCESS_TOKEN', 'MQTT_BASIC', 'X509_CERTIFICATE'] as const;

export interface CredentialsDraft {
  readonly credentialsType: (typeof CREDENTIALS_TYPES)[number];
  readonly credentialsId: string | null;
  readonly credentialsValue: string | null;
}

export interface DeviceCredentials extends Entity, CredentialsDraft {
  readonly deviceId: Uuid;
  /** What a transport looks the device up by. */
  readonly credentialsId: string;
}

export const credentialsTable = entityTable<DeviceCredentials>('device_credentials', {
  deviceId: 'uuid',
  credentialsType: 'text',
  credentialsId: 'text',
  credentialsValue: 'text',
});

export async function credentialsCacheKeys(
  sql: Sql,
  deviceIds: readonly Uuid[],
): Promise<string[]> {
  const rows = await sql.query<{ credentials_id: string }>(
    'SELECT credentials_id FROM device_credentials WHERE device_id = ANY($1)',
    [deviceIds],
  );
  return rows.map((row) => deviceByToken.cacheKey(row.credentials_id));
}

/** Credentials as they are stored, with the id that follows from their type. */
export function normalizeCredentials(
  draft: CredentialsDraft,
): CredentialsDraft & { readonly credentialsId: string } {
  const [credentialsId, credentialsValue] = idAndValueOf(draft);
  if (credentialsId.trim() === '') {
    throw new BadInputError('Device credentials id should be specified!');
  }
  if (/\p{Cc}/u.test(credentialsId)) {
    throw new BadInputError('Device credentials id may not hold control characters');
  }
  checkLength('credentialsId', credentialsId);
  return { credentialsType: draft.credentialsType, credentialsId, credentialsValue };
}

function idAndValueOf(draft: CredentialsDraft): [id: string, value: string | null] {
  const value = draft.credentialsValue ?? '';
  switch (draft.credentialsType) {
    case 'ACCESS_TOKEN':
      return [draft.credentialsId ?? '', null];
    case 'MQTT_BASIC':
      return [basicCredentialsId(value), value];
    case 'X509_CERTIFICATE': {
      const certificate = value.replace(/-----(BEGIN|END) CERTIFICATE-----|[\r\n]/g, '');
      if (certificate === '') throw new BadInputError('The certificate should be specified!');
      return [sha3(certificate), certificate];
    }
  }
}

const basicCredentials = z.object({
  clientId: z.string().nullish(),
  userName: z.string().nullish(),
  password: z.string().nullish(),
});

function basicCredentialsId(value: string): string {
  let credentials: z.output<typeof basicCredentials>;
  try {
    credentials = basicCredentials.parse(JSON.parse(value));
  } catch {
    throw new BadInputError('MQTT credentials must be JSON text of {clientId, userName, password}');
  }
  const { clientId, userName, password } = credentials;
  if (password && !userName) throw new BadInputError('An MQTT password needs a user name');
  if (clientId) return sha3(userName ? `${clientId}|${userName}` : clientId);
  if (userName) return userName;
  throw new BadInputError('Both mqtt client id and user name are empty!');
}

function sha3(text: string): string {
  return createHash('sha3-256').update(text).digest('hex');
}
