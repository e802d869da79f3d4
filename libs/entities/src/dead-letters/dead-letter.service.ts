import { Injectable } from '@nestjs/common';
import { claimFence, Database, Outbox, type Transaction } from '@thornbill/database';
import { ruleMessageCodec } from '@thornbill/messages';
import { routeFor, type RuleMessage, type Uuid } from '@thornbill/model';
import { type OwnedPartition, Topics } from '@thornbill/queue';
import {
  Lifecycle,
  type Log,
  Logger,
  Metrics,
  Settings,
  type Tally,
  throttledWarning,
} from '@thornbill/runtime';
import { AccessDeniedError } from '../common/errors.js';
import { type Page, type PageLink, pageOf } from '../common/paging.js';
import { type Scope, tenantIdOf, tenantScope } from '../common/scope.js';
import { readRoutes } from '../queues/queue-routes.js';
import { DeadLetterWriter } from './dead-letter-writer.js';

export interface DeadLetter {
  readonly id: Uuid;
  readonly createdTime: number;
  readonly topic: string;
  readonly cause: string;
  /** Null if the record could not be decoded. */
  readonly message: RuleMessage | null;
}

/** Narrows a tenant's dead letters. An absent field matches all. */
export interface DeadLetterFilter {
  readonly ids?: readonly Uuid[] | undefined;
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

const MATCHING = `(tenant_id = $1 OR ($1 IS NULL AND tenant_id IS NULL))
  AND ($2::uuid[] IS NULL OR id = ANY($2)) AND ($3::uuid IS NULL OR rule_node_id = $3) AND ($4::text IS NULL OR cause = $4)`;
const MAX_GROUPS = 1000;
const TAKE_SLICE_ROWS = 200;
const DAY_MS = 86_400_000;
const EXPIRY_PAUSE_MS = 3_600_000;
const EXPIRY_SLICE_ROWS = 5000;

/** Messages that could not be processed, kept with their cause where ThingsBoard would drop them. */
@Injectable()
export class DeadLetterService {
  private readonly written: Tally;
  private readonly warn: Log;

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly topics: Topics,
    private readonly settings: Settings,
    lifecycle: Lifecycle,
    metrics: Metrics,
    logger: Logger,
  ) {
    this.written = metrics.counter(
      'dead_letters_total',
      'Messages written to the dead-letter table.',
    );
    this.warn = throttledWarning(logger);
    lifecycle.repeat('dead letter expiry', EXPIRY_PAUSE_MS, () => this.expire());
  }

  /** Makes this process the partition's newest owner, which fences out the one before. */
  async writerFor({ name, restart }: OwnedPartition): Promise<DeadLetterWriter> {
    const fence = await claimFence(this.database, name);
    return new DeadLetterWriter(this.database, fence, this.written, (err) => {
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
    const [total] = await this.database.query<{ count: number }>(
      `SELECT count(*) FROM dead_letter WHERE ${MATCHING}`,
      values,
    );
    const rows = await this.database.query<Omit<DeadLetter, 'message'> & { record: Buffer }>(
      `SELECT id, created_time AS "createdTime", topic, cause, record FROM dead_letter WHERE ${MATCHING}
       ORDER BY created_time DESC, id DESC LIMIT $5 OFFSET $6`,
      [...values, link.pageSize, link.page * link.pageSize],
    );
    const letters = rows.map(({ record, ...letter }) => ({
      ...letter,
      message: scope.kind === 'sysadmin' ? null : ruleMessageCodec.decode(record),
    }));
    return pageOf(letters, total?.count ?? 0, link);
  }

  /** By node and cause, the largest first. */
  groups(scope: Scope): Promise<DeadLetterGroup[]> {
    return this.database.query(
      `SELECT rule_chain_id AS "ruleChainId", rule_node_id AS "ruleNodeId", cause, count(*), max(created_time) AS "lastTime"
       FROM dead_letter WHERE ${MATCHING} GROUP BY 1, 2, 3 ORDER BY 4 DESC, 3 LIMIT ${MAX_GROUPS}`,
      valuesOf(scope, {}),
    );
  }

  /** Queues each message again, to start at the node that failed, or at its chain's first if that node is gone. */
  async replay(scope: Scope, filter: DeadLetterFilter): Promise<number> {
    const routes = await readRoutes(this.database, tenantScope(tenantIdOf(scope)));
    return this.take(scope, filter, (transaction, { topic, record, hasChain, hasNode }) => {
      const stored = ruleMessageCodec.decode(record);
      const ruleChainId = hasChain ? stored.ruleChainId : undefined;
      const message = {
        ...stored,
        ruleChainId,
        executions: 0,
        ...(hasNode ? {} : { ruleNodeId: undefined, labels: undefined }),
      };
      const name = routes.find((route) => route.topic === topic.replace(/\.\d+$/, ''))?.name;
      this.outbox.send(
        transaction,
        this.topics.ruleEngine(routeFor(routes, name), message.originator.id),
        message,
      );
    });
  }

  delete(scope: Scope, filter: DeadLetterFilter): Promise<number> {
    return this.take(scope, filter);
  }

  /** Removes, oldest first, the letters that exist now: one that fails again is not taken again. */
  private async take(
    scope: Scope,
    filter: DeadLetterFilter,
    use?: (transaction: Transaction, letter: Taken) => void,
  ): Promise<number> {
    const values = [...valuesOf(scope, filter), Date.now()];
    // A deleted node may be named, since its letters outlive it. Another tenant's may not.
    const foreign = await this.database.query(
      'SELECT FROM rule_node JOIN rule_chain chain ON chain.id = rule_chain_id WHERE rule_node.id = $1 AND tenant_id IS DISTINCT FROM $2',
      [filter.ruleNodeId, values[0]],
    );
    if (foreign.length > 0) throw new AccessDeniedError();
    for (let total = 0; ;) {
      const count = await this.database.transaction(async (transaction) => {
        const letters = await transaction.query<Taken>(
          `DELETE FROM dead_letter WHERE id IN (
             SELECT id FROM dead_letter WHERE ${MATCHING} AND created_time <= $5
             ORDER BY created_time LIMIT ${TAKE_SLICE_ROWS} FOR UPDATE SKIP LOCKED
           ) RETURNING topic, record, EXISTS (SELECT FROM rule_chain WHERE id = dead_letter.rule_chain_id) AS "hasChain",
             EXISTS (SELECT FROM rule_node WHERE id = rule_node_id) AS "hasNode"`,
          values,
        );
        for (const letter of letters) use?.(transaction, letter);
        return letters.length;
      });
      total += count;
      if (count < TAKE_SLICE_ROWS) return total;
    }
  }

  private async expire(): Promise<void> {
    const oldest = Date.now() - this.settings.THORNBILL_DEAD_LETTER_TTL_DAYS * DAY_MS;
    // A deleted tenant's letters go too.
    const slice = `
      DELETE FROM dead_letter WHERE id IN (
        SELECT id FROM dead_letter
        WHERE created_time < $1 OR (tenant_id IS NOT NULL AND NOT EXISTS (SELECT FROM tenant WHERE tenant.id = tenant_id))
        LIMIT ${EXPIRY_SLICE_ROWS} FOR UPDATE SKIP LOCKED
      ) RETURNING 1`;
    for (let more = true; more;) more = (await this.database.query(slice, [oldest])).length > 0;
  }
}

interface Taken {
  readonly topic: string;
  readonly record: Buffer;
  readonly hasChain: boolean;
  readonly hasNode: boolean;
}

/** A tenant sees its own; the system administrator, the records that name no tenant. */
function valuesOf(scope: Scope, { ids, ruleNodeId, cause }: DeadLetterFilter): unknown[] {
  return [scope.kind === 'sysadmin' ? null : tenantIdOf(scope), ids, ruleNodeId, cause];
}
