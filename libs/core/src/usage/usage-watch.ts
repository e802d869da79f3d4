import { Injectable } from '@nestjs/common';
import { systemScope, UsageStateService } from '@thornbill/entities';
import { USAGE_FEATURE_LABELS, type Uuid } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { GroupCommit, Jobs, Lifecycle, Logger, whenDone } from '@thornbill/runtime';
import { AccountMail } from '../mail/account-mail.js';

const USAGE = systemScope('usage states');
const SWEEP_PERIOD_MS = 60_000;
const TENANTS_PER_QUERY = 1000;

const STATE_MAILS = {
  ENABLED: ['has room again', 'Nothing is refused on its account.'],
  WARNING: ['is nearly used up', 'Once it is, more are refused until the month ends.'],
  DISABLED: ['is used up', 'More are refused until the month ends (UTC), or the quota is raised.'],
} as const;

/** Has usage states evaluated when counts or limits change, and when a month ends. */
@Injectable()
export class UsageWatch {
  /** `undefined` stands for every tenant. */
  private readonly due = new GroupCommit<Uuid | undefined>({
    maxWeight: TENANTS_PER_QUERY,
    write: async (batch) => {
      const tenantIds = batch.filter((id) => id !== undefined);
      if (tenantIds.length > 0) await this.evaluate(tenantIds);
      if (tenantIds.length < batch.length) await this.evaluate();
    },
  });

  constructor(
    private readonly states: UsageStateService,
    private readonly mail: AccountMail,
    private readonly logger: Logger,
    bus: ServiceBus,
    private readonly lifecycle: Lifecycle,
    jobs: Jobs,
  ) {
    jobs.add({
      name: 'usage states',
      periodMs: SWEEP_PERIOD_MS,
      scope: 'cluster',
      run: () => whenDone((done) => this.due.add(undefined, done)),
    });
    bus.on('entityChanged', ({ entityId: { entityType, id }, deleted }) => {
      if (entityType === 'TENANT' && !deleted) this.check(id);
      if (entityType === 'TENANT_PROFILE' && !deleted) this.check(undefined);
    });
  }

  /** Soon. What fails here is made up for by the next sweep. */
  check(tenantId: Uuid | undefined): void {
    this.due.add(tenantId, (err) => {
      if (err && this.lifecycle.isReady) this.logger.warn({ err }, 'Evaluating usage failed');
    });
  }

  private async evaluate(tenantIds?: Uuid[]): Promise<void> {
    for (const { tenantId, email, feature, state } of await this.states.evaluate(
      USAGE,
      tenantIds,
    )) {
      this.logger.info({ tenantId, feature, state }, 'A usage state changed');
      const [standing, consequence] = STATE_MAILS[state];
      const subject = `Your monthly quota of ${USAGE_FEATURE_LABELS[feature]} ${standing}`;
      if (email) this.mail.notify({ to: email, subject, text: `${subject}. ${consequence}\n` });
    }
  }
}
