import { Body, Controller, Delete, Get, Post, Put, Query } from '@nestjs/common';
import {
  type Caller,
  CodeChecks,
  type Enrolment,
  newAuthUrl,
  ownSessionOf,
  type SecondFactor,
  SecondFactors,
  secretIn,
} from '@thornbill/entities';
import { phoneNumber } from '@thornbill/outbound';
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { Allow, CurrentUser, EVERYONE, ForReaders, Returns } from '../rest/decorators.js';
import { flag } from '../rest/schemas.js';
import { CodeSender } from './code-sender.js';
import {
  type AccountSettings,
  accountSettings,
  type CodeQuery,
  codeQuery,
  type NewFactor,
  newFactor,
  typedCode,
  type TypeQuery,
  typeQuery,
} from './two-factor.schema.js';

const ENROLLING = [...EVERYONE, 'MFA_CONFIGURATION_TOKEN'] as const;

const optionalCode = z.object({ verificationCode: typedCode.default('') });
const preference = z.object({ useByDefault: flag });

/** A user's own second factors. */
@Controller('api/2fa/account')
export class EnrolmentController {
  constructor(
    private readonly factors: SecondFactors,
    private readonly codes: CodeChecks,
    private readonly sender: CodeSender,
  ) {}

  @Get('settings')
  @Allow(...ENROLLING)
  @Returns(accountSettings.optional())
  async settings(@CurrentUser() user: Caller): Promise<AccountSettings | undefined> {
    // A login that began before the user had any factor learns nothing of them.
    if (user.session?.pending) await this.factors.requireProof(user);
    const settings = await this.settingsOf(user);
    return Object.keys(settings.configs).length > 0 ? settings : undefined;
  }

  /** Stores nothing. This is the only time that a secret is shown. */
  @Post('config/generate')
  @Allow(...ENROLLING)
  @ForReaders(true)
  @Returns(newFactor)
  async generate(
    @CurrentUser() user: Caller,
    @Query({ schema: typeQuery }) { providerType }: TypeQuery,
  ): Promise<z.input<typeof newFactor>> {
    ownSessionOf(user);
    const offer = await this.factors.offer(providerType);
    const useByDefault = false;
    switch (offer.providerType) {
      case 'TOTP':
        return {
          providerType: 'TOTP',
          useByDefault,
          authUrl: newAuthUrl(offer.issuerName, user.email),
        };
      case 'SMS':
        return { providerType: 'SMS', useByDefault, phoneNumber: user.phone ?? '' };
      case 'EMAIL':
        return { providerType: 'EMAIL', useByDefault, email: user.email };
      case 'BACKUP_CODE': {
        const codes = Array.from({ length: offer.codesQuantity }, () =>
          randomBytes(4).toString('hex'),
        );
        return { providerType: 'BACKUP_CODE', useByDefault, codes, codesLeft: codes.length };
      }
    }
  }

  /** Sends a code to the address or the number that is being set up. */
  @Post('config/submit')
  @Allow(...ENROLLING)
  @ForReaders(true)
  async submit(
    @CurrentUser() user: Caller,
    @Body({ schema: newFactor }) factor: NewFactor,
  ): Promise<void> {
    await this.factors.requireProof(user);
    const enrolment = enrolmentOf(factor);
    if (enrolment.contact !== null) await this.sender.send(user, enrolment);
  }

  @Post('config')
  @Allow(...ENROLLING)
  @ForReaders(true)
  @Returns(accountSettings)
  async enrol(
    @CurrentUser() user: Caller,
    @Body({ schema: newFactor }) factor: NewFactor,
    @Query({ schema: optionalCode }) { verificationCode }: z.output<typeof optionalCode>,
  ): Promise<AccountSettings> {
    await this.factors.enrol(user, enrolmentOf(factor), verificationCode);
    return this.settingsOf(user);
  }

  @Put('config')
  @Allow(...EVERYONE)
  @ForReaders(true)
  @Returns(accountSettings)
  async prefer(
    @CurrentUser() user: Caller,
    @Query({ schema: typeQuery }) { providerType }: TypeQuery,
    @Body({ schema: preference }) { useByDefault }: z.output<typeof preference>,
  ): Promise<AccountSettings> {
    await this.factors.setDefault(user, providerType, useByDefault);
    return this.settingsOf(user);
  }

  @Delete('config')
  @Allow(...EVERYONE)
  @ForReaders(true)
  @Returns(accountSettings)
  async remove(
    @CurrentUser() user: Caller,
    @Query({ schema: typeQuery }) { providerType }: TypeQuery,
  ): Promise<AccountSettings> {
    await this.factors.remove(user, providerType);
    return this.settingsOf(user);
  }

  @Post('confirmation/send')
  @Allow(...EVERYONE)
  @ForReaders(true)
  async sendConfirmation(
    @CurrentUser() user: Caller,
    @Query({ schema: typeQuery }) { providerType }: TypeQuery,
  ): Promise<void> {
    ownSessionOf(user);
    await this.sender.send(user, await this.factors.ofType(user, providerType));
  }

  /** For ten minutes afterwards, this session may add and remove factors. */
  @Post('confirmation/check')
  @Allow(...EVERYONE)
  @ForReaders(true)
  confirm(
    @CurrentUser() user: Caller,
    @Query({ schema: codeQuery }) { providerType, verificationCode }: CodeQuery,
  ): Promise<void> {
    return this.factors.verify(user, providerType, verificationCode);
  }

  private async settingsOf(user: Caller): Promise<AccountSettings> {
    const factors = await this.factors.of(user);
    return { configs: Object.fromEntries(factors.map((each) => [each.type, this.json(each)])) };
  }

  private json(factor: SecondFactor): AccountSettings['configs']['TOTP'] {
    const { type, isDefault, contact } = factor;
    const details = {
      TOTP: { authUrl: null },
      SMS: { phoneNumber: contact },
      EMAIL: { email: contact },
      BACKUP_CODE: { codes: null, codesLeft: this.codes.secretsOf(factor).length },
    };
    return { providerType: type, useByDefault: isDefault, ...details[type] };
  }
}

function enrolmentOf(factor: NewFactor): Enrolment {
  const blank = {
    type: factor.providerType,
    isDefault: factor.useByDefault,
    contact: null,
    secrets: [],
  };
  switch (factor.providerType) {
    case 'TOTP':
      return { ...blank, secrets: [secretIn(factor.authUrl)] };
    case 'SMS':
      return { ...blank, contact: phoneNumber(factor.phoneNumber) };
    case 'EMAIL':
      return { ...blank, contact: factor.email };
    case 'BACKUP_CODE':
      return { ...blank, secrets: [...new Set(factor.codes)] };
  }
}
