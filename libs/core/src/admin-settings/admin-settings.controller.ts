import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import {
  AdminSettings,
  NotFoundError,
  type Scope,
  type User,
  SETTINGS_KEYS,
  type StoredSettings,
} from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import { ChannelTests } from '@thornbill/notifications';
import { sendMail, smsProvider, smtpSettings } from '@thornbill/outbound';
import { z } from 'zod';
import { Connectivity, connectivitySchema } from '../connectivity/connectivity.js';
import { AccountMail } from '../mail/account-mail.js';
import { Allow, CurrentUser, Returns, Scoped } from '../rest/decorators.js';
import { idOf, readOnly, requiredReference } from '../rest/schemas.js';
import { brandingSchema } from '../system/branding.js';
import { mapsSchema } from '../system/map-tiles.js';

const key = z.enum(SETTINGS_KEYS);
const record = {
  id: readOnly(requiredReference),
  createdTime: readOnly(z.number()),
  problem: readOnly(z.string()).describe('For `mail`, why its links will not work.'),
};
const mailSchema = z.object({ ...record, key: z.literal('mail'), jsonValue: smtpSettings });
const anySchema = z.object({ ...record, key, jsonValue: z.record(z.string(), z.unknown()) });
const settingsSchema = z.discriminatedUnion('key', [
  mailSchema,
  anySchema.extend({ key: z.literal('branding'), jsonValue: brandingSchema }),
  anySchema.extend({ key: z.literal('connectivity'), jsonValue: connectivitySchema }),
  anySchema.extend({ key: z.literal('maps'), jsonValue: mapsSchema }),
  anySchema.extend({ key: key.exclude(['mail', 'branding', 'connectivity', 'maps']) }),
]);

const smsTest = z.object({
  providerConfiguration: z.record(z.string(), z.unknown()),
  numberTo: z.string(),
  message: z.string().min(1),
});

type SettingsJson = z.input<typeof anySchema>;

/** For clients that read the settings, change some and save them. */
const UNSET_MAIL = {
  mailFrom: 'Thornbill <thornbill@localhost>',
  smtpProtocol: 'smtp',
  smtpHost: '',
  smtpPort: 25,
  timeout: 10_000,
  enableTls: false,
  username: '',
};

@Controller('api')
export class AdminSettingsController {
  constructor(
    private readonly settings: AdminSettings,
    private readonly mail: AccountMail,
    private readonly connectivity: Connectivity,
    private readonly tests: ChannelTests,
  ) {}

  @Get('admin/settings/:settingsKey')
  @Allow('SYS_ADMIN')
  @Returns(anySchema)
  async get(
    @Scoped() scope: Scope,
    @Param('settingsKey', { schema: z.string() }) name: string,
  ): Promise<SettingsJson> {
    const wanted = key.safeParse(name).data;
    const stored = wanted && (await this.settings.find(scope, wanted));
    if (stored) return this.json(stored);
    if (wanted === 'mail')
      return { key: wanted, jsonValue: UNSET_MAIL, problem: this.mail.linkProblem() };
    if (wanted === 'connectivity')
      return { key: wanted, jsonValue: await this.connectivity.read() };
    throw new NotFoundError(`No Administration settings found for key: ${name}`);
  }

  @Post('admin/settings')
  @Allow('SYS_ADMIN')
  @Returns(anySchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: settingsSchema }) body: z.output<typeof settingsSchema>,
  ): Promise<SettingsJson> {
    return this.json(await this.settings.save(scope, body.key, body.jsonValue));
  }

  @Post('admin/settings/testMail')
  @Allow('SYS_ADMIN')
  async testMail(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
    @Body({ schema: mailSchema }) { jsonValue }: z.output<typeof mailSchema>,
  ): Promise<void> {
    const server = smtpSettings.parse(await this.settings.completed(scope, 'mail', jsonValue));
    await sendMail(server, {
      to: user.email,
      subject: 'Test message from Thornbill',
      text: `These mail settings work.\n${this.mail.linkProblem() ?? ''}`,
    });
  }

  @Post('admin/settings/testSms')
  @Allow('SYS_ADMIN')
  async testSms(
    @Scoped() scope: Scope,
    @Body({ schema: smsTest })
    { providerConfiguration, numberTo, message }: z.output<typeof smsTest>,
  ): Promise<void> {
    const { data, error } = smsProvider.safeParse(
      await this.settings.completed(scope, 'sms', providerConfiguration),
    );
    if (error) throw new BadInputError(z.prettifyError(error));
    await this.tests.text(data, numberTo, message);
  }

  private json(stored: StoredSettings): SettingsJson {
    const problem = stored.key === 'mail' ? this.mail.linkProblem() : undefined;
    return { ...stored, id: idOf('ADMIN_SETTINGS', stored.id), problem };
  }
}
