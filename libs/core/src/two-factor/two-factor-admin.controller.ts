import { Body, Controller, Delete, Get, Post } from '@nestjs/common';
import {
  AdminSettings,
  type FactorType,
  type Scope,
  SecondFactors,
  SecuritySettings,
  TWO_FACTOR_SETTINGS,
  type TwoFactorSettings,
  twoFactorSettingsSchema,
  UserService,
} from '@thornbill/entities';
import { BadInputError, type Uuid } from '@thornbill/model';
import { z } from 'zod';
import { ADMINISTRATORS, Allow, EVERYONE, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { factorType } from './two-factor.schema.js';

const SENT_BY = { EMAIL: 'mail', SMS: 'sms' } as const;

/** Which second factors the system offers, and an administrator's help for a user. */
@Controller('api')
export class TwoFactorAdminController {
  constructor(
    private readonly settings: SecuritySettings,
    private readonly adminSettings: AdminSettings,
    private readonly factors: SecondFactors,
    private readonly users: UserService,
  ) {}

  @Get('2fa/settings')
  @Allow('SYS_ADMIN')
  @Returns(TWO_FACTOR_SETTINGS.schema)
  get(): Promise<TwoFactorSettings | undefined> {
    return this.settings.read(TWO_FACTOR_SETTINGS);
  }

  @Post('2fa/settings')
  @Allow('SYS_ADMIN')
  @Returns(twoFactorSettingsSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: twoFactorSettingsSchema }) settings: TwoFactorSettings,
  ): Promise<TwoFactorSettings> {
    for (const { providerType: type } of settings.providers) {
      if (type !== 'EMAIL' && type !== 'SMS') continue;
      if ((await this.adminSettings.find(scope, SENT_BY[type])) === null)
        throw new BadInputError(`Codes by ${type} need the system's ${SENT_BY[type]} settings`);
    }
    await this.settings.save(scope, TWO_FACTOR_SETTINGS, settings);
    return settings;
  }

  @Get('2fa/providers')
  @Allow(...EVERYONE, 'MFA_CONFIGURATION_TOKEN')
  @Returns(z.array(factorType))
  async offered(): Promise<FactorType[]> {
    return (await this.get())?.providers.map(({ providerType }) => providerType) ?? [];
  }

  @Get('user/:userId/2fa')
  @Allow(...ADMINISTRATORS)
  @Returns(z.array(factorType))
  async ofUser(@Scoped() scope: Scope, @IdParam('userId') id: Uuid): Promise<FactorType[]> {
    return (await this.factors.of(await this.users.get(scope, id))).map(({ type }) => type);
  }

  @Delete('user/:userId/2fa')
  @Allow(...ADMINISTRATORS)
  reset(@Scoped() scope: Scope, @IdParam('userId') id: Uuid): Promise<void> {
    return this.factors.reset(scope, id);
  }
}
