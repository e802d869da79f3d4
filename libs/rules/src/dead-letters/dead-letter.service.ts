import { Injectable } from '@nestjs/common';
import { claimFence, Database, Outbox, type Transaction } from '@thornbill/database';
import {
  AccessDeniedError,
  type Page,
  type PageLink,
  pageOf,
  QueueRoutes,
  RuleMessages,
  type Scope,
  tenantIdOf,
  tenantScope,
} from '@thornbill/entities';
import { renewReplayRecords } from '@thornbill/entity-state';
import { ruleMessageCodec } from '@thornbill/messages';
import { routeFor, type RuleMessage, TooLargeError, type Uuid, NULL_ID } from '@thornbill/model';
import { type OwnedPartition, Topics } from '@thornbill/queue';
import { type Log, Logger, Metrics, type Tally, throttledWarning } from '@thornbill/runtime';
import { RuleChainService } from '../rule-chains/rule-chain.service.js';
import { IN_RANGE, rangesOf } from './dead-letter-ranges.js';
import { DeadLetterSlices, type SliceUser } from './dead-letter-slices.js';
import { DeadLetterTotals } from './dead-letter-totals.js';
import { DeadLetterWriter } from './dead-letter-writer.js';
import { type Resumption, resumptionOf } from './resumption.js';

export interface DeadLetter {
  readonly id: Uuid;
  readonly createdTime: number;
  readonly topic: string;
  readonly cause: string;
  /** Of the record, in bytes. */
  readonly size: number;
  /** Null if the record could not be decoded, or its page has no room for it. */
  readonly message: RuleMessage | null;
}

/** Narrows a tenant's dead letters. An absent field matches all. */
export interface DeadLetterFilter {
  readonly ids?: readonly Uuid[] | undefined;
  /** `NULL_ID` matches the letters that failed at no node. */
  readonly ruleNodeId?: Uuid | undefined;
  readonly cause?: string | undefined;
}

export interface DeadLetterGroup {
  readonly ruleChainId: Uuid | null;
  readonly ruleNodeId: Uuid | null;
  readonly cause: string;
  readonly count: number;
  readonly lastTime: number;
}

export interface ReplayResult {
  readonly count: number;
  /** The letters that could not be replayed, and stay. */
  readonly kept: { readonly reason: string; readonly count: number }[];
}

const MATCHING = `(tenant_id = $1 OR ($1 IS NULL AND tenant_id IS NULL))
  AND ($2::uuid[] IS NULL OR id = ANY($2)) AND ($3::uuid IS NULL OR coalesce(rule_node_id, '${NULL_ID}') = $3)
  AND ($4::text IS NULL OR cause = $4)`;
const MAX_GROUPS = 1000;
const MAX_PAGE_ROWS = 5000;
const MAX_PAGE_RECORD_BYTES = 16 * 1024 * 1024;
const CANNOT_REPLAY_REFUSED =
  'The payload never was a valid message. Mend the device, then delete the letter';

const GROUPS = `
  SELECT rule_chain_id AS "ruleChainId", rule_node_id AS "ruleNodeId", cause, count(*), max(created_time) AS "lastTime"
  FROM dead_letter WHERE ${MATCHING} AND ${IN_RANGE} GROUP BY 1, 2, 3 ORDER BY 4 DESC, 3 LIMIT ${MAX_GROUPS}`;

// The smallest records are given first, so that a few large ones do not hide all the others.
const PAGE = `
  WITH page AS (
    SELECT id, octet_length(record) AS size FROM dead_letter WHERE ${MATCHING}
    ORDER BY created_time DESC, id DESC LIMIT $5 OFFSET $6
  ), summed AS (SELECT *, sum(size) OVER (ORDER BY size, id) AS total FROM page)
  SELECT id, created_time AS "createdTime", topic, cause, size,
    CASE WHEN tenant_id IS NOT NULL AND total <= ${MAX_PAGE_RECORD_BYTES} THEN record END AS record
  FROM summed JOIN dead_letter USING (id) ORDER BY created_time DESC, id DESC`;

// A letter of version 0.1.0 has no receive time here, and counts as older than all.
const OLDEST = `
  SELECT id, oldest_us FROM tenant, LATERAL (
    SELECT min(coalesce(received_us, 0)) AS oldest_us FROM dead_letter WHERE tenant_id = tenant.id
  ) AS letters WHERE oldest_us IS NOT NULL`;

/** Messages that could not be processed, kept with their cause where ThingsBoard would drop them. */
@Injectable()
export class DeadLetterService {
  private readonly written: Tally;
  private readonly warn: Log;

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly topics: Topics,
    private readonly routes: QueueRoutes,
    private readonly chains: RuleChainService,
    private readonly messages: RuleMessages,
    private readonly slices: DeadLetterSlices,
    private readonly totals: DeadLetterTotals,
    metrics: Metrics,
    logger: Logger,
  ) {
    this.written = metrics.counter(
      'dead_letters_total',
      'Messages written to the dead-letter table.',
    );
    this.warn = throttledWarning(logger);
  }

  /** Makes this process the partition's newest owner, which fences out the one before. */
  async writerFor({ name, restart }: OwnedPartition): Promise<DeadLetterWriter> {
    const fence = await claimFence(this.database, name);
    return new DeadLetterWriter(this.database, this.totals, fence, this.written, (err) => {
      this.warn({ err, topic: name }, 'A dead letter was refused, so its message stays queued');
      restart();
    });
  }

  /** Newest first. */
  async page(
    scope: Scope,
    link: Pick<PageLink, 'page' | 'pageSize'>,
    filter: DeadLetterFilter,
  ): Promise<Page<DeadLetter>> {
    const values = valuesOf(scope, filter);
    let total = 0;
    // A few letters are found by their ids, wherever they are.
    const ranges = filter.ids ? [[null, null, null, null]] : rangesOf(this.database, values[0]);
    for await (const range of ranges) {
      const [counted] = await this.database.query<{ count: number }>(
        `SELECT count(*) FROM dead_letter WHERE ${MATCHING} AND ${IN_RANGE}`,
        [...values, ...range],
      );
      total += counted?.count ?? 0;
    }
    const skipped = link.page * link.pageSize;
    if (Math.min(link.pageSize, total - skipped) > MAX_PAGE_ROWS)
      throw new TooLargeError(`A page holds at most ${MAX_PAGE_ROWS} dead letters`);
    const rows = await this.database.query<Omit<DeadLetter, 'message'> & { record: Buffer | null }>(
      PAGE,
      [...values, Math.min(link.pageSize, MAX_PAGE_ROWS), skipped],
    );
    const letters = rows.map(({ record, ...letter }) => ({
      ...letter,
      message: record && ruleMessageCodec.decode(record),
    }));
    return pageOf(letters, total, link);
  }

  /** By node and cause, the largest first. */
  async groups(scope: Scope): Promise<DeadLetterGroup[]> {
    const values = valuesOf(scope, {});
    const keyOf = (group: DeadLetterGroup): string =>
      [group.ruleChainId, group.ruleNodeId, group.cause].join();
    let largest: DeadLetterGroup[] = [];
    for await (const range of rangesOf(this.database, values[0])) {
      const merged = new Map(largest.map((group) => [keyOf(group), group]));
      // Ranges come oldest first, so a group's last time is that of its last range.
      for (const group of await this.database.query<DeadLetterGroup>(GROUPS, [...values, ...range]))
        merged.set(keyOf(group), {
          ...group,
          count: group.count + (merged.get(keyOf(group))?.count ?? 0),
        });
      largest = [...merged.values()].sort((a, b) => b.count - a.count).slice(0, MAX_GROUPS);
    }
    return largest;
  }

  /** Of each tenant that has letters, the receive time of its oldest. */
  async oldestReceiveTimes(): Promise<Map<Uuid, number>> {
    const rows = await this.database.query<{ id: Uuid; oldest_us: number }>(OLDEST);
    return new Map(rows.map(({ id, oldest_us }) => [id, oldest_us]));
  }

  /** Queues each message again, to go on after the last node that succeeded, or else `fromStart`. */
  async replay(scope: Scope, filter: DeadLetterFilter, fromStart = false): Promise<ReplayResult> {
    const own = tenantScope(tenantIdOf(scope));
    const routes = await this.routes.read(this.database, own);
    const chains = new Map((await this.chains.definitions(own))?.map((chain) => [chain.id, chain]));
    const reasons = new Map<string, number>();
    const count = await this.take(scope, filter, async (transaction, letters) => {
      const keptIds: Uuid[] = [];
      const receivedUs: number[] = [];
      for (const { id, kind, topic, record } of letters) {
        const stored = { ...ruleMessageCodec.decode(record), executions: 0 };
        let resumption: Resumption = fromStart ? { kind: 'restart' } : resumptionOf(stored, chains);
        if (kind === 'refused') resumption = { kind: 'keep', reason: CANNOT_REPLAY_REFUSED };
        if (resumption.kind === 'keep') {
          keptIds.push(id);
          reasons.set(resumption.reason, (reasons.get(resumption.reason) ?? 0) + 1);
          continue;
        }
        receivedUs.push(stored.receivedUs);
        if (resumption.kind === 'restart') {
          await this.restart(transaction, stored);
          continue;
        }
        const name = routes.find((route) => route.topic === topic.replace(/\.\d+$/, ''))?.name;
        const partition = this.topics.ruleEngine(routeFor(routes, name), stored.originator.id);
        for (const message of resumption.messages)
          this.outbox.send(transaction, partition, message);
      }
      await renewReplayRecords(transaction, receivedUs);
      return keptIds;
    });
    return { count, kept: Array.from(reasons, ([reason, count]) => ({ reason, count })) };
  }

  delete(scope: Scope, filter: DeadLetterFilter): Promise<number> {
    return this.take(scope, filter);
  }

  private async restart(transaction: Transaction, stored: RuleMessage): Promise<void> {
    const { topic, message: routed } = await this.messages.route(stored, transaction);
    const { ruleNodeId, labels, failure, callers, cameFrom, branch, ...content } = stored;
    this.outbox.send(transaction, topic, { ...content, ruleChainId: routed.ruleChainId });
  }

  /** Removes, oldest first, the letters that exist now: one that fails again is not taken again. */
  private async take(scope: Scope, filter: DeadLetterFilter, use?: SliceUser): Promise<number> {
    const values = [...valuesOf(scope, filter), Date.now()];
    // A deleted node may be named, since its letters outlive it. Another tenant's may not.
    const foreign = await this.database.query(
      'SELECT FROM rule_node JOIN rule_chain chain ON chain.id = rule_chain_id WHERE rule_node.id = $1 AND tenant_id IS DISTINCT FROM $2',
      [filter.ruleNodeId, values[0]],
    );
    if (foreign.length > 0) throw new AccessDeniedError();
    return this.slices.take({ condition: `${MATCHING} AND created_time <= $5`, values }, { use });
  }
}

/** A tenant sees its own; the system administrator, the records that name no tenant. */
function valuesOf(scope: Scope, { ids, ruleNodeId, cause }: DeadLetterFilter): unknown[] {
  return [scope.kind === 'sysadmin' ? null : tenantIdOf(scope), ids, ruleNodeId, cause];
}
