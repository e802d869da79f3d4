import { Controller, Get, Post, Query } from '@nestjs/common';
import { type ClientInfo, type SecondFactor, SecondFactors } from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import { z } from 'zod';
import { Logins } from '../auth/logins.js';
import { type InSession, type TokenPair, tokenPair } from '../auth/tokens.js';
import { Allow, Client, CurrentUser, ForReaders, Returns } from '../rest/decorators.js';
import { CodeSender } from './code-sender.js';
import {
  type CodeQuery,
  codeQuery,
  factorType,
  type TypeQuery,
  typeQuery,
} from './two-factor.schema.js';

const choices = z.array(
  z.object({
    type: factorType,
    default: z.boolean(),
    contact: z.string().nullable(),
    minVerificationCodeSendPeriod: z.number(),
  }),
);

/** The second step of a login. */
@Controller('api/auth/2fa')
export class VerificationController {
  constructor(
    private readonly factors: SecondFactors,
    private readonly sender: CodeSender,
    private readonly logins: Logins,
  ) {}

  @Get('providers')
  @Allow('PRE_VERIFICATION_TOKEN')
  @Returns(choices)
  async choices(@CurrentUser() user: InSession): Promise<z.input<typeof choices>> {
    return Promise.all(
      (await this.factors.of(user)).map(async (factor) => ({
        type: factor.type,
        default: factor.isDefault,
        contact: hintAt(factor),
        minVerificationCodeSendPeriod: (await this.factors.offer(factor.type))
          .minVerificationCodeSendPeriod,
      })),
    );
  }

  @Post('verification/send')
  @Allow('PRE_VERIFICATION_TOKEN')
  @ForReaders(true)
  async send(
    @CurrentUser() user: InSession,
    @Query({ schema: typeQuery }) { providerType }: TypeQuery,
  ): Promise<void> {
    await this.sender.send(user, await this.factors.ofType(user, providerType));
  }

  @Post('verification/check')
  @Allow('PRE_VERIFICATION_TOKEN')
  @ForReaders(true)
  @Returns(tokenPair)
  check(
    @CurrentUser() user: InSession,
    @Client() client: ClientInfo,
    @Query({ schema: codeQuery }) { providerType, verificationCode }: CodeQuery,
  ): Promise<TokenPair> {
    return this.logins.auditingRefusal(user, client, async () => {
      await this.factors.verify(user, providerType, verificationCode);
      return this.logins.complete(user, client);
    });
  }

  /** A factor that was set up in another login does not count. */
  @Post('login')
  @Allow('MFA_CONFIGURATION_TOKEN')
  @ForReaders(true)
  @Returns(tokenPair)
  async logIn(@CurrentUser() user: InSession, @Client() client: ClientInfo): Promise<TokenPair> {
    const factors = await this.factors.of(user);
    if (!factors.some(({ provenIn }) => provenIn === user.session.id))
      throw new BadInputError('Set up a second factor first, or log in again');
    return this.logins.complete(user, client);
  }
}

/** Enough for its owner to recognise. */
function hintAt({ type, contact }: SecondFactor): string | null {
  if (contact === null) return null;
  const [start, end] = type === 'SMS' ? [1, contact.length] : [0, contact.lastIndexOf('@')];
  const kept = end - start > 4 ? 2 : 0;
  const hidden = '*'.repeat(end - start - 2 * kept);
  return contact.slice(0, start + kept) + hidden + contact.slice(end - kept);
}
