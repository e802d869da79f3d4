import { Injectable } from '@nestjs/common';
import { type Actor, type Scope, userIdOf } from '@thornbill/entities';
import { BadInputError, NULL_ID, type Uuid } from '@thornbill/model';
import { causeOf, phoneNumber, sendSms, type smsProvider } from '@thornbill/outbound';
import { Addresses, publicUrl, Settings } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { ownerIdOf } from '../ownership.js';
import { TargetService } from '../targets/target.service.js';
import { eventParameters, setRecipient } from '../templates/parameters.js';
import { type MethodTemplate, render } from '../templates/render.js';
import { templateConfiguration } from '../templates/template.js';
import { TemplateService } from '../templates/template.service.js';
import { infoOf } from '../triggers/info.js';
import type { DeliveryMethod } from '../vocabulary.js';
import { Channels } from './channels.js';

export interface ChannelTest {
  readonly method: Exclude<DeliveryMethod, 'WEB'>;
  /** Mail and SMS go to the caller, and need none. */
  readonly targetId: Uuid | null;
  readonly templateId: Uuid | null;
}

/** The channel did not take the test message. */
export class ChannelError extends Error {}

const plain = {
  enabled: true,
  subject: 'Test',
  body: 'This is a test of notifications from Thornbill.',
};
const PLAIN = templateConfiguration.parse({
  deliveryMethodsTemplates: {
    ...{ EMAIL: plain, SMS: plain, SLACK: plain, MICROSOFT_TEAMS: plain },
    WEBHOOK: { ...plain, body: JSON.stringify({ text: plain.body }) },
  },
});

/** Sends one message at once, and says what the channel answered. */
@Injectable()
export class ChannelTests {
  constructor(
    private readonly channels: Channels,
    private readonly targets: TargetService,
    private readonly templates: TemplateService,
    private readonly settings: Settings,
    private readonly addresses: Addresses,
  ) {}

  /** A template is filled in for a made-up alarm, which a webhook is then told has cleared. */
  async run(scope: Scope, { method, targetId, templateId }: ChannelTest): Promise<void> {
    const isPersonal = method === 'EMAIL' || method === 'SMS';
    const target = targetId === null ? undefined : await this.targets.get(scope, targetId);
    const { configuration } =
      templateId === null ? { configuration: PLAIN } : await this.templates.get(scope, templateId);
    if (!isPersonal && target?.configuration.type !== method)
      throw new BadInputError(`A test by ${method} needs a target of that type`);
    const template = configuration.deliveryMethodsTemplates[method];
    if (template === undefined) throw new BadInputError(`The template has nothing for ${method}`);

    const parameters = eventParameters(sampleAlarm(), publicUrl(this.settings, this.addresses));
    const recipient = isPersonal || !target ? undefined : target;
    setRecipient(parameters, recipient?.name ?? (scope.user as Actor));
    const address = {
      tenantId: ownerIdOf(scope),
      method,
      recipientId: recipient?.id ?? userIdOf(scope),
      alarmId: null,
    };
    const send = (each: MethodTemplate): Promise<void> =>
      this.channels
        .send({ id: randomUUID(), ...address, ...render(each, parameters) })
        .catch(blameChannel);
    await send(template);
    parameters.set('action', 'cleared');
    if (template.method === 'WEBHOOK' && template.clearedBody)
      await send({ ...template, body: template.clearedBody });
  }

  /** Through an account that need not be saved yet. */
  async text(provider: z.output<typeof smsProvider>, number: string, text: string): Promise<void> {
    await sendSms(this.channels.http, this.settings, provider, {
      to: phoneNumber(number),
      text,
    }).catch(blameChannel);
  }
}

export function blameChannel(error: unknown): never {
  throw error instanceof BadInputError ? error : new ChannelError(causeOf(error).message);
}

function sampleAlarm(): ReturnType<typeof infoOf> {
  return infoOf('Alarm', {
    action: 'created',
    alarmId: randomUUID(),
    alarmType: 'Test alarm',
    alarmSeverity: 'INDETERMINATE',
    alarmStatus: 'ACTIVE_UNACK',
    alarmOriginator: { entityType: 'DEVICE', id: NULL_ID },
    alarmOriginatorName: 'Test device',
  });
}
