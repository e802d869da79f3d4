import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import {
  AccessDeniedError,
  mapPage,
  NotFoundError,
  type Page,
  type PageLink,
  readPage,
  type Scope,
  userIdOf,
} from '@thornbill/entities';
import { BadInputError, type EntityId, type Uuid } from '@thornbill/model';
import type { FindOptionsWhere } from 'typeorm';
import {
  IN_ORDER_MADE,
  NEWEST_FIRST,
  type Notification,
  notificationTable,
} from './notification.js';
import { ownedBy, ownerIdOf } from './ownership.js';
import { withDigestFilled } from './templates/digest.js';

export type LogFilter = Partial<
  Pick<Notification, 'state' | 'method'> & Record<'alarmId' | 'requestId' | 'recipientId', Uuid>
>;

export interface LogEntry extends Notification {
  readonly ruleName: string | null;
  /** The entity that it is about. */
  readonly entityId: EntityId | null;
}

type Origin = Pick<LogEntry, 'id' | 'ruleName' | 'entityId'>;

const ORIGINS = `
  SELECT request.id, rule.name AS "ruleName", info -> 'stateEntityId' AS "entityId"
  FROM notification_request AS request LEFT JOIN notification_rule AS rule ON rule.id = rule_id WHERE request.id = ANY($1)`;

/** What was sent to whom, and what was not. */
@Injectable()
export class DeliveryLog {
  constructor(private readonly database: Database) {}

  page(scope: Scope, link: PageLink, filter: LogFilter): Promise<Page<LogEntry>> {
    const given = Object.entries<string | undefined>(filter).filter(
      ([, value]) => value !== undefined,
    );
    return this.read(
      { ...Object.fromEntries(given), ...ownedBy<Notification>(ownerIdOf(scope)) },
      link,
    );
  }

  /** What a digest counts, for its recipient or its sender's administrators. */
  async digested(scope: Scope, digestId: Uuid, link: PageLink): Promise<Page<LogEntry>> {
    const digest = await this.get(digestId);
    if (digest.recipientId !== userIdOf(scope)) requireSender(scope, digest);
    return this.read({ digestId }, link);
  }

  /** Has a message that failed, or that waits for its next attempt, tried now. */
  async retry(scope: Scope, id: Uuid): Promise<void> {
    const { method, state, body } = requireSender(scope, await this.get(id));
    if (method === 'WEB' || body === '' || (state !== 'FAILED' && state !== 'PENDING'))
      throw new BadInputError('Only a message that its channel has not taken can be tried again');
    await this.database.query(
      `UPDATE notification SET state = 'PENDING', due_at = $2 WHERE id = $1 AND (state = 'FAILED' OR is_held_up)`,
      [id, Date.now()],
    );
  }

  private async get(id: Uuid): Promise<Notification> {
    const row = await this.database.manager.findOneBy(notificationTable, { id });
    if (row === null) throw new NotFoundError(`Notification with id [${id}] is not found`);
    return row;
  }

  private async read(
    where: FindOptionsWhere<Notification>,
    link: PageLink,
  ): Promise<Page<LogEntry>> {
    const page = await readPage(
      this.database,
      {
        table: notificationTable,
        searched: ['recipientName', 'about', 'subject'],
        sortExpressions: IN_ORDER_MADE,
      },
      [where],
      link.sortProperty ? link : { ...link, ...NEWEST_FIRST },
    );
    const origins = await this.database.query<Origin>(ORIGINS, [
      page.data.map(({ requestId }) => requestId),
    ]);
    const byRequest = new Map(origins.map((origin) => [origin.id, origin]));
    return mapPage(page, (row) => {
      const { ruleName = null, entityId = null } = byRequest.get(row.requestId) ?? {};
      return {
        ...withDigestFilled(row),
        ruleName,
        entityId: row.digestCount === null ? entityId : null,
      };
    });
  }
}

function requireSender(scope: Scope, notification: Notification): Notification {
  if (notification.tenantId !== ownerIdOf(scope)) throw new AccessDeniedError();
  return notification;
}
