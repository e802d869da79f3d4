import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { deriveId, isSecretName, type Uuid } from '@thornbill/model';
import { Actions } from '../audit/actions.js';
import { requireSysadmin, requireSystem, type Scope } from '../common/scope.js';
import { type Document, isDocument } from '../common/table.js';
import type { SecretStore } from '../installation/key-rotation.js';
import { SecretBox } from '../installation/secret-box.js';
import { SecretKey } from '../installation/secret-key.js';

/** Slack's token is in `notifications`. */
export const SETTINGS_KEYS = [
  'mail',
  'sms',
  'notifications',
  'branding',
  'connectivity',
  'maps',
] as const;
export type SettingsKey = (typeof SETTINGS_KEYS)[number];

export interface StoredSettings {
  readonly id: Uuid;
  readonly createdTime: number;
  readonly key: SettingsKey;
  /** Without its secrets. */
  readonly jsonValue: Document;
}

const PURPOSE = 'admin settings';
const WITH_ACCOUNTS: readonly SettingsKey[] = ['mail', 'sms', 'notifications'];
/** A stored secret is kept only while these stay, or pointing them elsewhere would reveal it. */
const DESTINATION = ['type', 'smtpHost', 'smtpPort', 'host', 'port'];
const FIELDS = 'id, created_time AS "createdTime", key, json_value AS "jsonValue"';

/** The system's accounts with mail, SMS and Slack providers. */
@Injectable()
export class AdminSettings {
  private readonly box: SecretBox;

  constructor(
    private readonly database: Database,
    private readonly actions: Actions,
    private readonly secretKey: SecretKey,
  ) {
    this.box = new SecretBox(secretKey, PURPOSE);
  }

  async find(scope: Scope, key: SettingsKey): Promise<StoredSettings | null> {
    requireSysadmin(scope);
    const [stored] = await this.database.query<StoredSettings>(
      `SELECT ${FIELDS} FROM admin_settings WHERE key = $1`,
      [key],
    );
    return stored ?? null;
  }

  /** With its secrets, for whatever sends. */
  async reveal(scope: Scope, key: SettingsKey): Promise<Document | null> {
    requireSystem(scope);
    return this.read(key);
  }

  /** The given settings, with each stored secret that they leave out. */
  async completed(scope: Scope, key: SettingsKey, given: Document): Promise<Document> {
    requireSysadmin(scope);
    const stored = (await this.read(key)) ?? {};
    const isSame = DESTINATION.every((each) => String(stored[each]) === String(given[each]));
    return isSame ? withSecretsOf(stored, given) : given;
  }

  async save(scope: Scope, key: SettingsKey, given: Document): Promise<StoredSettings> {
    const whole = await this.completed(scope, key, given);
    const shown = JSON.stringify(whole, (name, value: unknown) =>
      isSecretName(name) ? undefined : value,
    );
    const entityId = { entityType: 'ADMIN_SETTINGS', id: deriveId('admin settings', key) } as const;
    return this.database.transaction(async (transaction) => {
      await this.secretKey.requireCurrent(transaction);
      const [saved] = await transaction.query<StoredSettings>(
        `INSERT INTO admin_settings VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (key) DO UPDATE SET json_value = $4, secrets = $5 RETURNING ${FIELDS}`,
        [key, entityId.id, Date.now(), shown, this.box.seal(JSON.stringify(whole))],
      );
      await this.actions.record(transaction, scope, { type: 'UPDATED', entityId, entityName: key });
      return saved as StoredSettings;
    });
  }

  private async read(key: SettingsKey): Promise<Document | null> {
    const [stored] = await this.database.query<{ secrets: Buffer }>(
      'SELECT secrets FROM admin_settings WHERE key = $1',
      [key],
    );
    return stored ? (JSON.parse(this.box.open(stored.secrets)) as Document) : null;
  }
}

export const resealSettings: SecretStore = async (transaction, oldKey, newKey) => {
  const rows = await transaction.query<{ key: SettingsKey; shown: string; secrets: Buffer }>(
    'SELECT key, json_value::text AS shown, secrets FROM admin_settings ORDER BY key',
  );
  for (const { key, shown, secrets } of rows) {
    const whole = oldKey ? new SecretBox(oldKey, PURPOSE).open(secrets) : shown;
    await transaction.query('UPDATE admin_settings SET secrets = $2 WHERE key = $1', [
      key,
      new SecretBox(newKey, PURPOSE).seal(whole),
    ]);
  }
  const lost = oldKey ? [] : rows.filter(({ key }) => WITH_ACCOUNTS.includes(key));
  return lost.map(({ key }) => `The system's ${key} settings: the password or token`);
};

function withSecretsOf(stored: Document, given: Document): Document {
  const merged: Record<string, unknown> = { ...given };
  for (const [name, old] of Object.entries(stored)) {
    const value = given[name];
    if (isSecretName(name)) merged[name] = value ?? old;
    else if (isDocument(old) && isDocument(value)) merged[name] = withSecretsOf(old, value);
  }
  return merged;
}
