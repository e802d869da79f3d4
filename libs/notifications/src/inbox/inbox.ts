import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import {
  type Page,
  type PageLink,
  readPage,
  type Scope,
  selectList,
  userIdOf,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { IsNull, Not } from 'typeorm';
import {
  IN_ORDER_MADE,
  NEWEST_FIRST,
  type Notification,
  notificationTable,
} from '../notification.js';
import { withDigestFilled } from '../templates/digest.js';
import type { Info } from '../triggers/info.js';
import type { NotificationType } from '../vocabulary.js';
import { InboxNews } from './inbox-news.js';

export interface InboxItem extends Notification {
  readonly info: Info | null;
}

/** Enough of an unread notification to see whether a list has changed. */
export type Glance = Pick<Notification, 'id' | 'digestCount'>;

export interface Unread {
  readonly count: number;
  /** The newest first. */
  readonly newest: readonly Glance[];
}

const UNREAD = `FROM notification WHERE recipient_id = $1 AND inbox_status = 'SENT' AND ($2::text[] IS NULL OR type = ANY($2))`;
const OVERVIEW = `
  SELECT (SELECT count(*) ${UNREAD}) AS count, coalesce((
    SELECT json_agg(listed) FROM (SELECT id, digest_count AS "digestCount" ${UNREAD} ORDER BY seq DESC LIMIT $3) AS listed
  ), '[]') AS newest`;
const ITEMS = `
  SELECT ${selectList(notificationTable)}, CASE WHEN digest_count IS NULL THEN request.info END AS info
  FROM notification JOIN notification_request AS request ON request.id = request_id
  WHERE recipient_id = $1 AND notification.id = ANY($2) AND inbox_status IS NOT NULL ORDER BY notification.seq`;
const SLICE_ROWS = 5000;

/** A user's own notifications. */
@Injectable()
export class Inbox {
  constructor(
    private readonly database: Database,
    private readonly news: InboxNews,
  ) {}

  async page(scope: Scope, link: PageLink, isUnreadOnly: boolean): Promise<Page<InboxItem>> {
    const page = await readPage<Notification>(
      this.database,
      {
        table: notificationTable,
        searched: ['subject', 'body', 'about'],
        unlisted: ['subject', 'body', 'additionalConfig'],
        sortAliases: { status: 'inboxStatus', text: 'body' },
        sortExpressions: IN_ORDER_MADE,
      },
      [{ recipientId: userIdOf(scope), inboxStatus: isUnreadOnly ? 'SENT' : Not(IsNull()) }],
      link.sortProperty ? link : { ...link, ...NEWEST_FIRST },
    );
    const items = await this.items(
      scope,
      page.data.map(({ id }) => id),
    );
    const byId = new Map(items.map((item) => [item.id, item]));
    return { ...page, data: page.data.flatMap(({ id }) => byId.get(id) ?? []) };
  }

  /** Those of them that are in the inbox, the oldest first. */
  async items(scope: Scope, ids: readonly Uuid[]): Promise<InboxItem[]> {
    const values = [userIdOf(scope), ids];
    const rows = ids.length === 0 ? [] : await this.database.query<InboxItem>(ITEMS, values);
    return rows.map((row) => withDigestFilled(row));
  }

  async unread(
    scope: Scope,
    limit = 0,
    types: readonly NotificationType[] | null = null,
  ): Promise<Unread> {
    const [unread] = await this.database.query<Unread>(OVERVIEW, [userIdOf(scope), types, limit]);
    return unread as Unread;
  }

  /** Without ids, all. */
  markRead(scope: Scope, ids?: readonly Uuid[]): Promise<void> {
    return this.change(scope, `'READ'`, `inbox_status = 'SENT'`, ids);
  }

  /** It stays in the sender's log. */
  delete(scope: Scope, id: Uuid): Promise<void> {
    return this.change(scope, 'NULL', 'inbox_status IS NOT NULL', [id]);
  }

  private async change(
    scope: Scope,
    status: string,
    condition: string,
    ids?: readonly Uuid[],
  ): Promise<void> {
    const userId = userIdOf(scope);
    const slice = `
      UPDATE notification SET inbox_status = ${status} WHERE id IN (
        SELECT id FROM notification WHERE recipient_id = $1 AND ${condition} AND ($2::uuid[] IS NULL OR id = ANY($2))
        LIMIT ${SLICE_ROWS}) RETURNING 1`;
    while ((await this.database.query(slice, [userId, ids])).length === SLICE_ROWS);
    this.news.changed([userId]);
  }
}
