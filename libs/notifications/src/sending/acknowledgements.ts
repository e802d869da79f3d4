import { Injectable } from '@nestjs/common';
import { MS_IN } from '@thornbill/conditions';
import { Database } from '@thornbill/database';
import {
  AccessDeniedError,
  type Alarm,
  AlarmService,
  EntityDirectory,
  originatorOf,
  roleOf,
  SecretKey,
  tenantScope,
  type User,
  userScope,
} from '@thornbill/entities';
import { BadInputError, isUuid, type Uuid } from '@thornbill/model';
import { Addresses, publicUrl, Settings } from '@thornbill/runtime';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { type Notification, notificationTable } from '../notification.js';
import { readEnabledUser } from './read-user.js';

const LINK_LIFE_MS = 7 * MS_IN.DAYS;

export interface LinkedAlarm extends Pick<
  Alarm,
  'type' | 'severity' | 'startTs' | 'acknowledged' | 'cleared'
> {
  readonly originatorName: string;
  /** In whose name it is acknowledged. */
  readonly userEmail: string;
}

/**
 * The link in a mail, with which its recipient acknowledges the alarm without logging in. It is
 * stored nowhere, and is good only while that user, at that address, has the right to do so.
 */
@Injectable()
export class Acknowledgements {
  constructor(
    private readonly database: Database,
    private readonly alarms: AlarmService,
    private readonly directory: EntityDirectory,
    private readonly secretKey: SecretKey,
    private readonly settings: Settings,
    private readonly addresses: Addresses,
  ) {}

  /** Undefined if there is nothing that this user could acknowledge. */
  async linkFor(
    { id, alarmId }: Pick<Notification, 'id' | 'alarmId'>,
    user: User,
  ): Promise<string | undefined> {
    const alarm = await this.alarmFor(user, alarmId);
    if (!alarm || alarm.acknowledged) return undefined;
    // After the #, so that no server's log gets it.
    return `${publicUrl(this.settings, this.addresses)}/acknowledge#${id}.${this.signature(id, user)}`;
  }

  /** Changes nothing, since mail scanners open links too. */
  async describe(token: string): Promise<LinkedAlarm> {
    const { alarm, user } = await this.open(token);
    const { type, severity, startTs, acknowledged, cleared, tenantId, originatorId } = alarm;
    const names = await this.directory.readable(tenantScope(tenantId), [originatorOf(alarm)]);
    const originatorName = names.get(originatorId)?.name ?? '';
    return {
      type,
      severity,
      startTs,
      acknowledged,
      cleared,
      originatorName,
      userEmail: user.email,
    };
  }

  /** It does no harm if somebody else was quicker. */
  async acknowledge(token: string): Promise<LinkedAlarm> {
    const { alarm, user } = await this.open(token);
    if (!alarm.acknowledged)
      await this.alarms.acknowledge(userScope(user), alarm.id).catch((error: unknown) => {
        if (!(error instanceof BadInputError)) throw error;
      });
    return this.describe(token);
  }

  private async open(token: string): Promise<{ alarm: Alarm; user: User }> {
    const [id = '', signature = ''] = token.split('.');
    const mail = isUuid(id)
      ? await this.database.manager.findOneBy(notificationTable, { id })
      : null;
    const user = mail && (await readEnabledUser(this.database, mail.recipientId));
    const [given, expected] = [
      Buffer.from(signature),
      Buffer.from(user ? this.signature(id, user) : ''),
    ];
    const isGenuine = user && given.length === expected.length && timingSafeEqual(given, expected);
    if (!isGenuine || Date.now() > (mail.sentTime ?? mail.createdTime) + LINK_LIFE_MS)
      throw new BadInputError('This link is not valid, or is over a week old');
    const alarm = await this.alarmFor(user, mail.alarmId);
    if (!alarm) throw new AccessDeniedError();
    return { alarm, user };
  }

  private async alarmFor(user: User, id: Uuid | null): Promise<Alarm | null> {
    if (id === null || roleOf(user) === 'VIEWER' || user.tenantId === null) return null;
    return this.alarms.find(userScope(user), { id });
  }

  private signature(id: Uuid, { email }: User): string {
    const key = this.secretKey.derive('acknowledgement links');
    return createHmac('sha256', key).update(`${id} ${email}`).digest().toString('base64url', 0, 18);
  }
}
