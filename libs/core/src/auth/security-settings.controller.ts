import { Body, Controller, Get, Post } from '@nestjs/common';
import {
  type Caller,
  type ClientInfo,
  PASSWORD_SETTINGS,
  passwordPolicySchema,
  type Scope,
  SecuritySettings,
  TOKEN_SETTINGS,
} from '@thornbill/entities';
import type { z } from 'zod';
import { Allow, Client, CurrentUser, Public, Returns, Scoped } from '../rest/decorators.js';
import { Logins } from './logins.js';
import { type TokenPair, tokenPair } from './tokens.js';

const passwordSettings = PASSWORD_SETTINGS.schema.unwrap();
const tokenSettings = TOKEN_SETTINGS.schema.unwrap();
const newTokens = tokenPair.partial().describe('Empty for an API key.');

type PasswordSettings = z.output<typeof passwordSettings>;
type TokenSettings = z.output<typeof tokenSettings>;

@Controller('api')
export class SecuritySettingsController {
  constructor(
    private readonly settings: SecuritySettings,
    private readonly logins: Logins,
  ) {}

  @Get('noauth/userPasswordPolicy')
  @Public()
  @Returns(passwordPolicySchema)
  async policy(): Promise<PasswordSettings['passwordPolicy']> {
    return (await this.settings.read(PASSWORD_SETTINGS)).passwordPolicy;
  }

  @Get('admin/securitySettings')
  @Allow('SYS_ADMIN')
  @Returns(passwordSettings)
  passwords(): Promise<PasswordSettings> {
    return this.settings.read(PASSWORD_SETTINGS);
  }

  @Post('admin/securitySettings')
  @Allow('SYS_ADMIN')
  @Returns(passwordSettings)
  async savePasswords(
    @Scoped() scope: Scope,
    @Body({ schema: passwordSettings }) settings: PasswordSettings,
  ): Promise<PasswordSettings> {
    await this.settings.save(scope, PASSWORD_SETTINGS, settings);
    return settings;
  }

  @Get('admin/jwtSettings')
  @Allow('SYS_ADMIN')
  @Returns(tokenSettings)
  tokens(): Promise<TokenSettings> {
    return this.settings.read(TOKEN_SETTINGS);
  }

  @Post('admin/jwtSettings')
  @Allow('SYS_ADMIN')
  @Returns(newTokens)
  async saveTokens(
    @Scoped() scope: Scope,
    @CurrentUser() { session, ...user }: Caller,
    @Client() client: ClientInfo,
    @Body({ schema: tokenSettings }) settings: TokenSettings,
  ): Promise<Partial<TokenPair>> {
    const save = async (): Promise<undefined> => {
      await this.settings.save(scope, TOKEN_SETTINGS, settings);
    };
    if (session) return this.logins.renew({ ...user, session }, client, save);
    await save();
    return {};
  }
}
