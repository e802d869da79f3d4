import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { customerSeesTime } from '@thornbill/telemetry';
import { MoreThanOrEqual, Raw } from 'typeorm';
import type { ActionType } from '../audit/action.js';
import { Actions } from '../audit/actions.js';
import { Changes } from '../common/changes.js';
import { AccessDeniedError, NotFoundError } from '../common/errors.js';
import { mapPage, type Page, type PageLink, readPage } from '../common/paging.js';
import { insertRows, updateRows } from '../common/rows.js';
import { type Actor, customerIdOf, denyVisitor, type Scope, tenantScope } from '../common/scope.js';
import type { Document } from '../common/table.js';
import { displayNameOf } from '../users/user.js';
import { UserService } from '../users/user.service.js';
import { alarmInfoJson } from './alarm-info.js';
import {
  type AlarmComment,
  commentChange,
  commentJson,
  commentTable,
  newComment,
} from './alarm-comment.js';
import { AlarmService } from './alarm.service.js';

const MAX_COMMENT_LENGTH = 10_000;

@Injectable()
export class AlarmCommentService {
  constructor(
    private readonly database: Database,
    private readonly alarms: AlarmService,
    private readonly users: UserService,
    private readonly actions: Actions,
    private readonly changes: Changes,
  ) {}

  /** With an `id` it edits, which only the author may. */
  save(scope: Scope, alarmId: Uuid, id: Uuid | null, comment: Document): Promise<AlarmComment> {
    const type = id ? 'UPDATED_COMMENT' : 'ADDED_COMMENT';
    return this.change(scope, alarmId, type, async (transaction, user) => {
      if (JSON.stringify(comment).length > MAX_COMMENT_LENGTH) {
        throw new BadInputError(`A comment may have at most ${MAX_COMMENT_LENGTH} characters`);
      }
      if (id === null) {
        const added = newComment('OTHER', alarmId, user.id, comment);
        await insertRows(transaction, commentTable, [added]);
        return added;
      }
      const old = await commentOf(transaction, alarmId, id);
      if (old.type === 'SYSTEM' || old.userId !== user.id) throw new AccessDeniedError();
      const edited = { ...old, comment: { ...comment, edited: 'true', editedOn: Date.now() } };
      await updateRows(transaction, commentTable, [edited]);
      return edited;
    });
  }

  /** The author's or a tenant administrator's right. A note takes the comment's place. */
  async delete(scope: Scope, alarmId: Uuid, id: Uuid): Promise<void> {
    await this.change(scope, alarmId, 'DELETED_COMMENT', async (transaction, user) => {
      const old = await commentOf(transaction, alarmId, id);
      if (old.type === 'SYSTEM') throw new BadInputError('System comment could not be deleted');
      const mayModerate = scope.kind === 'tenant' && !user.mayOperate;
      if (old.userId !== user.id && !mayModerate) throw new AccessDeniedError();
      const userName = displayNameOf(user);
      const text = `Comment was deleted by user ${userName}`;
      const comment = { text, subtype: 'COMMENT_DELETED', userName };
      const note = { ...old, type: 'SYSTEM', userId: null, comment } as const;
      await updateRows(transaction, commentTable, [note]);
      return note;
    });
  }

  /** Oldest first, unless the link says otherwise. A customer sees none from another's time. */
  async page(
    scope: Scope,
    alarmId: Uuid,
    link: PageLink,
  ): Promise<Page<AlarmComment & { readonly author: Actor | undefined }>> {
    denyVisitor(scope);
    const { tenantId, originatorId, cleared, clearTs } = await this.alarms.get(scope, alarmId);
    const createdTime = Raw(
      (column) => customerSeesTime('CAST(:customerId AS uuid)', ':originatorId', column),
      { customerId: customerIdOf(scope), originatorId },
    );
    const page = await readPage(
      this.database,
      { table: commentTable, searched: [] },
      // A cleared alarm stays its customer's, wherever its originator goes.
      [
        { alarmId, createdTime },
        ...(cleared ? [{ alarmId, createdTime: MoreThanOrEqual(clearTs) }] : []),
      ],
      {
        sortProperty: 'createdTime',
        ...link,
        textSearch: undefined,
      },
    );
    const authorIds = page.data.flatMap(({ userId }) => userId ?? []);
    const users = await this.users.byIds(tenantScope(tenantId), authorIds);
    const authors = new Map(users.map((user) => [user.id, user]));
    return mapPage(page, (comment) => ({ ...comment, author: authors.get(comment.userId ?? '') }));
  }

  private change(
    scope: Scope,
    alarmId: Uuid,
    type: ActionType,
    write: (transaction: Transaction, user: Actor) => Promise<AlarmComment>,
  ): Promise<AlarmComment> {
    return this.database.transaction(async (transaction) => {
      if (scope.user === undefined) throw new AccessDeniedError();
      const entityId = { entityType: 'ALARM', id: alarmId } as const;
      this.actions.attempt(transaction, scope, { type, entityId });
      const alarm = await this.alarms.within(transaction).lock(scope, alarmId, 'update');
      const written = await write(transaction, scope.user);
      this.changes.publish(transaction, scope, commentChange(type, alarm, written));
      await this.actions.record(transaction, scope, {
        type,
        entityId,
        entityName: alarm.type,
        customerId: alarm.customerId,
        data: { comment: written.comment },
        message: {
          data: JSON.stringify(alarmInfoJson(await this.alarms.infoIn(transaction, alarm))),
          metadata: {
            entityName: alarm.type,
            entityType: 'ALARM',
            comment: JSON.stringify(commentJson(written)),
          },
        },
      });
      return written;
    });
  }
}

async function commentOf({ manager }: Transaction, alarmId: Uuid, id: Uuid): Promise<AlarmComment> {
  const comment = await manager.findOneBy(commentTable, { alarmId, id });
  if (comment === null) throw new NotFoundError(`Alarm comment with id [${id}] is not found`);
  return comment;
}
