import { userIdOf } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import {
  type Glance,
  type InboxItem,
  notificationType,
  type NotificationType,
} from '@thornbill/notifications';
import { Signal } from '@thornbill/runtime';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { notificationJson } from '../notifications/inbox.schema.js';
import { orElse, uuid } from '../rest/schemas.js';
import { updateFrame } from './protocol.js';
import type { Subscription } from './subscription.js';

const MAX_LIMIT = 1000;
/** More than this between two reads, and the client gets the list in place of each one. */
const MAX_UPDATES = 500;
/** So many more than the client's list are read, to see where the new ones end. */
const LOOK_BACK = 100;
const MIN_PAUSE_MS = 10;

export const unreadCommand = z.object({
  limit: orElse(z.int().min(0), 0).transform((limit) => Math.min(limit, MAX_LIMIT)),
  types: z.array(notificationType).nullish(),
});
export const markCommand = z.object({ notifications: z.array(uuid) });

export function markRead(
  { notifications }: { notifications?: Uuid[] },
  { session }: Subscription,
): Promise<void> {
  return session.services.inbox.markRead(session.scope, notifications);
}

export function subscribeToUnreadCount(_: object, subscription: Subscription): Promise<void> {
  const { scope, services } = subscription.session;
  const send = frameSender(subscription, 'NOTIFICATIONS_COUNT');
  let sent: number | undefined;
  return followInbox(subscription, async () => {
    const { count } = await services.inbox.unread(scope);
    if (count !== sent) send((sent = count));
  });
}

export function subscribeToUnread(
  { limit, types }: z.output<typeof unreadCommand>,
  subscription: Subscription,
): Promise<void> {
  const list = new UnreadList(subscription, limit, types?.length ? types : null);
  return followInbox(subscription, (addedIds) => list.refresh(addedIds));
}

/** Keeps a client's list of the newest unread notifications as it is in the inbox. */
class UnreadList {
  private readonly send: ReturnType<typeof frameSender>;
  /** Undefined until the client has a list. */
  private shown: readonly Glance[] | undefined;
  private count = 0;
  /** All that the last refresh read. */
  private seen = new Set<Uuid>();
  /** The updates of the last refresh, whose news may yet come. */
  private told = new Set<Uuid>();

  constructor(
    private readonly subscription: Subscription,
    private readonly limit: number,
    private readonly types: readonly NotificationType[] | null,
  ) {
    this.send = frameSender(subscription, 'NOTIFICATIONS');
  }

  /** Each new one is an update. Whatever else has changed in the list has it sent whole. */
  async refresh(addedIds: readonly Uuid[]): Promise<void> {
    const { scope, services } = this.subscription.session;
    const unread = await services.inbox.unread(scope, this.limit + LOOK_BACK, this.types);
    const [count, newest] = [unread.count, unread.newest.slice(0, this.limit)];
    const known = new Set(this.shown?.map(({ id }) => id));
    const early = this.newAmong(unread.newest.map(({ id }) => id));
    const freshIds = [...addedIds, ...early].filter((id) => !known.has(id) && !this.told.has(id));
    const items = await services.inbox.items(scope, this.shown ? freshIds : []);
    const added = items.filter((item) => this.isNews(item));
    this.told = new Set(added.map(({ id }) => id));
    for (const [index, item] of added.entries()) {
      this.shown = [{ id: item.id, digestCount: item.digestCount }, ...(this.shown ?? [])].slice(
        0,
        this.limit,
      );
      this.push(Math.max(1, count - (added.length - 1 - index)), {
        update: notificationJson(item),
      });
    }
    if (!isDeepStrictEqual(this.shown, newest)) {
      const listed = await services.inbox.items(
        scope,
        newest.map(({ id }) => id),
      );
      this.shown = newest;
      this.push(count, { notifications: listed.reverse().map(notificationJson) });
    } else if (count !== this.count) this.push(count, {});
  }

  /** A read may see some whose news is still on its way. */
  private newAmong(ids: Uuid[]): Uuid[] {
    const { seen } = this;
    this.seen = new Set(ids);
    const firstSeen = seen.size === 0 ? ids.length : ids.findIndex((id) => seen.has(id));
    return ids.slice(0, Math.max(0, firstSeen));
  }

  private isNews({ inboxStatus, type }: InboxItem): boolean {
    return inboxStatus === 'SENT' && (this.types?.includes(type) ?? true);
  }

  private push(count: number, fields: object): void {
    this.send((this.count = count), { notifications: null, update: null, ...fields });
  }
}

function frameSender(
  subscription: Subscription,
  type: string,
): (totalUnreadCount: number, fields?: object) => void {
  let sequenceNumber = 0;
  return (totalUnreadCount, fields) =>
    subscription.send(
      updateFrame(subscription.cmdId, type, {
        ...fields,
        totalUnreadCount,
        sequenceNumber: ++sequenceNumber,
      }),
    );
}

/** `refresh` gets the notifications that have been added since its last call. */
function followInbox(
  subscription: Subscription,
  refresh: (addedIds: Uuid[]) => Promise<void>,
): Promise<void> {
  const { scope, services } = subscription.session;
  const changed = new Signal();
  const addedIds: Uuid[] = [];
  const stop = services.inboxNews.follow(userIdOf(scope), (id) => {
    if (id !== undefined && addedIds.length < MAX_UPDATES) addedIds.push(id);
    changed.emit();
  });
  subscription.ended.on(stop);
  return subscription.poll(() => refresh(addedIds.splice(0)), changed, {
    minPauseMs: MIN_PAUSE_MS,
  });
}
