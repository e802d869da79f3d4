import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '@thornbill/database';
import { type Scope, userIdOf } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { anyMethod, notificationType, type NotificationType, USER_METHODS } from '../vocabulary.js';

const personalMethod = anyMethod.extract([...USER_METHODS, 'MOBILE_APP']);

export const preferencesSchema = z.partialRecord(
  notificationType,
  z.object({
    enabled: z.boolean(),
    enabledDeliveryMethods: z.partialRecord(personalMethod, z.boolean()),
  }),
);
/** What it leaves out is wanted. */
export type Preferences = z.output<typeof preferencesSchema>;

export function isWanted(
  preferences: Preferences | undefined,
  type: NotificationType,
  method: z.output<typeof personalMethod>,
): boolean {
  const preference = preferences?.[type];
  return !preference || (preference.enabled && preference.enabledDeliveryMethods[method] !== false);
}

export async function readPreferences(
  sql: Sql,
  userIds: readonly Uuid[],
): Promise<Map<Uuid, Preferences>> {
  const rows = await sql.query<{ id: Uuid; prefs: Preferences }>(
    'SELECT user_id AS id, prefs FROM notification_preference WHERE user_id = ANY($1)',
    [userIds],
  );
  return new Map(rows.map(({ id, prefs }) => [id, prefs]));
}

/** Which notifications a user wants, and by which methods. */
@Injectable()
export class PreferenceService {
  constructor(private readonly database: Database) {}

  /** With every type and method filled in. */
  async get(scope: Scope): Promise<Preferences> {
    const id = userIdOf(scope);
    const stored = (await readPreferences(this.database, [id])).get(id);
    const all = Object.fromEntries(personalMethod.options.map((method) => [method, true]));
    return Object.fromEntries(
      notificationType.options.map((type) => {
        const { enabled = true, enabledDeliveryMethods: chosen } = stored?.[type] ?? {};
        return [type, { enabled, enabledDeliveryMethods: { ...all, ...chosen } }];
      }),
    );
  }

  async save(scope: Scope, preferences: Preferences): Promise<Preferences> {
    await this.database.query(
      'INSERT INTO notification_preference VALUES ($1, $2) ON CONFLICT (user_id) DO UPDATE SET prefs = $2',
      [userIdOf(scope), JSON.stringify(preferences)],
    );
    return this.get(scope);
  }
}
