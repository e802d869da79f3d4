import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { AdminSettings, type SettingsKey, UsageStateService, type User } from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import {
  HttpClient,
  OutboundGuard,
  phoneNumber,
  postToSlack,
  requireSuccess,
  sendSms,
  smsProvider,
  smtpSettings,
  submitMail,
} from '@thornbill/outbound';
import { UsageCounter } from '@thornbill/queue';
import { Lifecycle, Settings } from '@thornbill/runtime';
import type { z } from 'zod';
import type { Notification } from '../notification.js';
import { NotificationSettings, SENDING } from '../settings/notification-settings.js';
import { targetKind } from '../targets/target.js';
import { TargetService } from '../targets/target.service.js';
import type { Content } from '../templates/render.js';
import { Acknowledgements } from './acknowledgements.js';
import { SkippedError } from './failures.js';
import { readEnabledUser } from './read-user.js';
import { teamsRequest, webhookRequest } from './webhooks.js';

export type Outgoing = Content &
  Pick<Notification, 'id' | 'tenantId' | 'method' | 'recipientId' | 'alarmId'>;

const CALL_TIMEOUT_MS = 20_000;
/** A page of Slack's users is the largest. */
const MAX_RESPONSE_BYTES = 2 * 1024 * 1024;

/** Hands one message to the outside. Addresses and accounts are read each time, so a retry uses what was mended. */
@Injectable()
export class Channels {
  readonly http: HttpClient;

  constructor(
    private readonly database: Database,
    private readonly system: AdminSettings,
    private readonly own: NotificationSettings,
    private readonly targets: TargetService,
    private readonly acknowledgements: Acknowledgements,
    private readonly usage: UsageCounter,
    private readonly usageStates: UsageStateService,
    private readonly settings: Settings,
    lifecycle: Lifecycle,
  ) {
    this.http = new HttpClient(new OutboundGuard(settings), {
      timeoutMs: CALL_TIMEOUT_MS,
      maxResponseBytes: MAX_RESPONSE_BYTES,
    });
    lifecycle.add('services', { stop: () => this.http.close() });
  }

  async send(message: Outgoing): Promise<void> {
    if (message.method !== 'EMAIL' && message.method !== 'SMS') return this.post(message);
    const user = await readEnabledUser(this.database, message.recipientId);
    if (user === undefined) throw new SkippedError('The user is disabled or deleted');
    if (message.method === 'EMAIL') return this.mail(message, user);
    if (!user.phone) throw new BadInputError('The user has no phone number');
    return this.textTo(message.tenantId, user.phone, message.body);
  }

  /** Counts towards the tenant's quota. */
  async textTo(tenantId: Outgoing['tenantId'], phone: string, text: string): Promise<void> {
    const provider = await this.account('sms', smsProvider, 'SMS provider');
    if (tenantId) await this.usageStates.requireEnabled(tenantId, 'sms');
    const sms = { to: phoneNumber(phone), text };
    const segments = await sendSms(this.http, this.settings, provider, sms);
    if (tenantId) this.usage.of(tenantId).smsCount += segments;
  }

  private async mail(message: Outgoing, user: User): Promise<void> {
    const { id, tenantId, subject, body } = message;
    const server = await this.account('mail', smtpSettings, 'mail server');
    if (tenantId) await this.usageStates.requireEnabled(tenantId, 'email');
    const link = await this.acknowledgements.linkFor(message, user);
    const offer = link ? `<p><a href="${link}">Acknowledge this alarm</a></p>` : '';
    await submitMail(server, {
      from: server.mailFrom,
      to: { name: '', address: user.email },
      subject,
      html: body.replace(/(?=<\/body>)|$/i, () => offer),
      // The same in each attempt, so that a mail that was sent just before a crash shows once.
      messageId: `<${id}@${/@([\w.-]+)/.exec(server.mailFrom)?.[1] ?? 'thornbill'}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    });
    if (tenantId) this.usage.of(tenantId).emailCount++;
  }

  private async post(message: Outgoing): Promise<void> {
    const { id, tenantId, method, recipientId, body } = message;
    const stored = await this.database.manager.findOneBy(targetKind.table, { id: recipientId });
    const target =
      stored?.tenantId === tenantId ? this.targets.withSecrets(stored).configuration : undefined;
    if (target?.type !== method)
      throw new BadInputError('The target was deleted, or is of another type now');
    if (target.type === 'SLACK') {
      const token = await this.own.slackToken(tenantId);
      if (token === undefined) throw new BadInputError('No Slack token is set');
      return postToSlack(this.http, this.settings, token, {
        channel: target.conversation.id,
        text: body,
      });
    }
    const request =
      target.type === 'WEBHOOK' ? webhookRequest(target, id, body) : teamsRequest(target, message);
    requireSuccess('The webhook', await this.http.request(request));
  }

  private async account<Schema extends z.ZodType>(
    key: SettingsKey,
    schema: Schema,
    what: string,
  ): Promise<z.output<Schema>> {
    const { data, success } = schema.safeParse(await this.system.reveal(SENDING, key));
    if (!success) throw new BadInputError(`The system administrator has set up no ${what}`);
    return data;
  }
}
