import { Injectable } from '@nestjs/common';
import { Database, isOutage, type Transaction } from '@thornbill/database';
import { MAX_MESSAGE_BYTES } from '@thornbill/messages';
import { MAX_NAME_LENGTH, type Metadata } from '@thornbill/model';
import { type Log, Logger, throttledWarning } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { isRefusal } from '../common/errors.js';
import { insertRows } from '../common/rows.js';
import type { Actor, Scope } from '../common/scope.js';
import type { Document } from '../common/table.js';
import { EntityDirectory } from '../entity-directory.js';
import { RuleMessages } from '../rule-messages/rule-messages.js';
import { type Action, ACTION_MESSAGES, type AuditEntry, auditTable } from './action.js';
import type { Difference } from './differences.js';

const MAX_DETAILS_LENGTH = 1000;
const MAX_AUDITED_LENGTH = 65_536;
const MAX_BRIEF_LENGTH = 200;
/** Leaves room for the ids and the metadata. */
const MAX_DATA_BYTES = MAX_MESSAGE_BYTES - 128 * 1024;
const TRUNCATED = { truncated: true };

/** Audits what users do, and tells the rule engine. Under a scope without a user it does nothing. */
@Injectable()
export class Actions {
  private readonly attempted = new WeakSet<Transaction>();
  private readonly gathered = new WeakMap<Transaction, AuditEntry[]>();
  private readonly warn: Log;

  constructor(
    private readonly database: Database,
    private readonly messages: RuleMessages,
    private readonly directory: EntityDirectory,
    logger: Logger,
  ) {
    this.warn = throttledWarning(logger);
  }

  /** For work outside a transaction of entities. Resolves once its entry and its message are durable. */
  async perform<Result>(
    scope: Scope,
    action: Action,
    work: () => Promise<Result>,
    detailsOf?: (result: Result) => Partial<Action>,
  ): Promise<Result> {
    const result = await work().catch(async (error: unknown) => {
      await this.recordFailure(scope, action, error);
      throw error;
    });
    if (scope.user !== undefined) {
      const done = { ...action, ...detailsOf?.(result) };
      await this.database.transaction((transaction) => this.record(transaction, scope, done));
    }
    return result;
  }

  /** If the transaction fails, its first attempt is audited as a failure; if that is null, nothing is. */
  attempt(transaction: Transaction, scope: Scope, action: Action | null): void {
    if (scope.user === undefined || this.attempted.has(transaction)) return;
    this.attempted.add(transaction);
    if (action) transaction.afterRollback((error) => this.recordFailure(scope, action, error));
  }

  /** The entry and the message exist if and only if the transaction commits. */
  async record(transaction: Transaction, scope: Scope, action: Action): Promise<void> {
    if (scope.user === undefined) return;
    const entry = entryOf(scope, scope.user, action);
    this.entriesOf(transaction).push(entry);
    const { message, tenantId = entry.tenantId, profileId } = action;
    const type = ACTION_MESSAGES[action.type];
    if (message === undefined || type === null || tenantId === null) return;
    const customerId = entry.customerId ?? undefined;
    await this.messages.sendIn(transaction, {
      tenantId,
      customerId,
      originator: action.entityId,
      profileId,
      type,
      data: fittedMessageData(message.data),
      metadata: { ...userKeys(scope.user), ...(customerId && { customerId }), ...message.metadata },
    });
  }

  /** Never throws: the caller is owed the first error. */
  async recordFailure(scope: Scope, action: Action, error: unknown): Promise<void> {
    if (scope.user === undefined || isOutage(error)) return;
    const details = isRefusal(error) ? error.message : 'The request could not be carried out';
    const entityName = action.entityName ?? (await this.nameOf(scope, action));
    const entry: AuditEntry = {
      ...entryOf(scope, scope.user, { ...action, entityName }),
      actionStatus: 'FAILURE',
      actionFailureDetails: shortened(details, MAX_DETAILS_LENGTH),
    };
    await insertRows(this.database, auditTable, [entry]).catch((err: unknown) =>
      this.warn({ err }, 'A failure could not be audited'),
    );
  }

  /** Null unless the user may read the entity. */
  private async nameOf(scope: Scope, { entityId }: Action): Promise<string | null> {
    const found = await this.directory.readable(scope, [entityId]).catch(() => undefined);
    return found?.get(entityId.id)?.name ?? null;
  }

  private entriesOf(transaction: Transaction): AuditEntry[] {
    const known = this.gathered.get(transaction);
    if (known !== undefined) return known;
    const entries: AuditEntry[] = [];
    this.gathered.set(transaction, entries);
    transaction.beforeCommit(() => insertRows(transaction, auditTable, entries));
    return entries;
  }
}

/** Data that no queue would take is replaced, so that the change itself can still be made. */
export function fittedMessageData(data: string): string {
  return Buffer.byteLength(data) > MAX_DATA_BYTES ? JSON.stringify(TRUNCATED) : data;
}

function entryOf(scope: Scope, user: Actor, action: Action): AuditEntry {
  const { data = {} } = action;
  return {
    id: randomUUID(),
    createdTime: Date.now(),
    tenantId: 'tenantId' in scope ? scope.tenantId : null,
    customerId: action.customerId ?? (scope.kind === 'customer' ? scope.customerId : null),
    entityType: action.entityId.entityType,
    entityId: action.entityId.id,
    entityName: action.entityName ? shortened(action.entityName, MAX_NAME_LENGTH) : null,
    userId: user.id,
    userName: user.email,
    impersonatorId: user.impersonator?.id ?? null,
    impersonatorName: user.impersonator?.email ?? null,
    actionType: action.type,
    actionData: fittedAuditData(data),
    actionStatus: 'SUCCESS',
    actionFailureDetails: '',
  };
}

/** An update's long values are the first to go, and then its differences. */
function fittedAuditData(data: Document): Document {
  const fits = (each: Document): boolean => JSON.stringify(each).length <= MAX_AUDITED_LENGTH;
  if (fits(data)) return data;
  const { changes, ...rest } = data as { changes?: readonly Difference[] };
  if (changes === undefined) return TRUNCATED;
  const ifBrief = (value: unknown): unknown =>
    JSON.stringify(value ?? null).length > MAX_BRIEF_LENGTH ? undefined : value;
  const brief = changes.map(({ path, from, to }) => ({
    path,
    from: ifBrief(from),
    to: ifBrief(to),
  }));
  return (
    [
      { ...rest, changes: brief },
      { ...rest, changesTruncated: true },
    ].find(fits) ?? TRUNCATED
  );
}

function shortened(text: string, length: number): string {
  return text.slice(0, length).toWellFormed();
}

function userKeys({ id, email, firstName, lastName }: Actor): Metadata {
  return {
    userId: id,
    userName: email,
    userEmail: email,
    ...(firstName !== null && { userFirstName: firstName }),
    ...(lastName !== null && { userLastName: lastName }),
  };
}
