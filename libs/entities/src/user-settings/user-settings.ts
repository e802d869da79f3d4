import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '@thornbill/database';
import { BadInputError, TooLargeError } from '@thornbill/model';
import { advisoryLock } from '../common/locks.js';
import { isVisitor, type Scope, userIdOf } from '../common/scope.js';
import { type Document, isDocument } from '../common/table.js';

// prettier-ignore
export const USER_SETTINGS_TYPES = ['GENERAL', 'QUICK_LINKS', 'DOC_LINKS', 'DASHBOARDS', 'GETTING_STARTED', 'NOTIFICATIONS'] as const;
export type UserSettingsType = (typeof USER_SETTINGS_TYPES)[number];

const MAX_BYTES = 128 * 1024;
const MAX_PATH_STEPS = 32;

type Editable = Record<string, unknown>;

/** What a client keeps for its user: one JSON object of each type. Each user has only its own. */
@Injectable()
export class UserSettings {
  constructor(private readonly database: Database) {}

  async read(scope: Scope, type: UserSettingsType): Promise<Document> {
    return isVisitor(scope) ? {} : readSettings(this.database, scope, type);
  }

  replace(scope: Scope, type: UserSettingsType, settings: Document): Promise<void> {
    if (Object.keys(settings).some((key) => /[.,]/.test(key)))
      throw new BadInputError('Json field name should not contain "." or "," symbols');
    return this.change(scope, type, () => settings);
  }

  /** Each key of `values` is a dotted path. */
  merge(scope: Scope, type: UserSettingsType, values: Document): Promise<void> {
    // Refuses early what cannot fit.
    boundedJson(values);
    return this.change(scope, type, (settings) => {
      for (const [path, value] of Object.entries(values)) {
        const { steps, last } = stepsOf(path);
        let holder = settings;
        for (const step of steps) holder = childOf(holder, step) ?? (holder[step] = {});
        holder[last] = value;
      }
      return settings;
    });
  }

  remove(scope: Scope, type: UserSettingsType, paths: readonly string[]): Promise<void> {
    return this.change(scope, type, (settings) => {
      for (const { steps, last } of paths.map(stepsOf)) {
        const holder = steps.reduce((outer, step) => childOf(outer, step) ?? {}, settings);
        Reflect.deleteProperty(holder, last);
      }
      return settings;
    });
  }

  private change(
    scope: Scope,
    type: UserSettingsType,
    edit: (settings: Editable) => Document,
  ): Promise<void> {
    const userId = userIdOf(scope);
    return this.database.transaction(async (transaction) => {
      await advisoryLock(transaction, 'user settings', userId);
      const edited = edit(await readSettings(transaction, scope, type));
      await transaction.query(
        `INSERT INTO user_settings VALUES ($1, $2, $3)
         ON CONFLICT (user_id, type) DO UPDATE SET settings = excluded.settings`,
        [userId, type, boundedJson(edited)],
      );
    });
  }
}

async function readSettings(sql: Sql, scope: Scope, type: UserSettingsType): Promise<Editable> {
  const [stored] = await sql.query<{ settings: Editable }>(
    'SELECT settings FROM user_settings WHERE user_id = $1 AND type = $2',
    [userIdOf(scope), type],
  );
  return stored?.settings ?? {};
}

function boundedJson(settings: Document): string {
  const json = JSON.stringify(settings);
  if (Buffer.byteLength(json) > MAX_BYTES)
    throw new TooLargeError(`A user's settings of one type may have at most ${MAX_BYTES} bytes`);
  return json;
}

function stepsOf(path: string): { steps: string[]; last: string } {
  const steps = path.split('.');
  if (steps.length > MAX_PATH_STEPS || steps.includes('__proto__'))
    throw new BadInputError(`A path may have at most ${MAX_PATH_STEPS} steps, and no __proto__`);
  return { steps: steps.slice(0, -1), last: steps.at(-1) ?? '' };
}

function childOf(holder: Editable, step: string): Editable | undefined {
  const child = Object.hasOwn(holder, step) ? holder[step] : undefined;
  return isDocument(child) ? child : undefined;
}
