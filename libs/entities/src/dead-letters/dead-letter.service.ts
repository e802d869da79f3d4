import { Injectable } from '@nestjs/common';
import { claimFence, Database } from '@thornbill/database';
import { ruleMessageCodec } from '@thornbill/messages';
import type { RuleMessage, Uuid } from '@thornbill/model';
import type { OwnedPartition } from '@thornbill/queue';
import {
  Lifecycle,
  type Log,
  Logger,
  Metrics,
  Settings,
  type Tally,
  throttledWarning,
} from '@thornbill/runtime';
import { type Page, type PageLink, pageOf } from '../common/paging.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import { DeadLetterWriter } from './dead-letter-writer.js';

export interface DeadLetter {
  readonly id: Uuid;
  readonly createdTime: number;
  readonly topic: string;
  readonly cause: string;
  /** Null if the record could not be decoded. */
  readonly message: RuleMessage | null;
}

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

  /** Newest first. A tenant sees its own; the system administrator, the records that name no tenant. */
  async page(scope: Scope, link: Pick<PageLink, 'page' | 'pageSize'>): Promise<Page<DeadLetter>> {
    const tenantId = scope.kind === 'sysadmin' ? null : tenantIdOf(scope);
    const from = 'FROM dead_letter WHERE tenant_id = $1 OR ($1 IS NULL AND tenant_id IS NULL)';
    const [total] = await this.database.query<{ count: number }>(`SELECT count(*) ${from}`, [
      tenantId,
    ]);
    const rows = await this.database.query<Omit<DeadLetter, 'message'> & { record: Buffer }>(
      `SELECT id, created_time AS "createdTime", topic, cause, record ${from}
       ORDER BY created_time DESC, id DESC LIMIT $2 OFFSET $3`,
      [tenantId, link.pageSize, link.page * link.pageSize],
    );
    const letters = rows.map(({ record, ...letter }) => ({
      ...letter,
      message: tenantId === null ? null : ruleMessageCodec.decode(record),
    }));
    return pageOf(letters, total?.count ?? 0, link);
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
