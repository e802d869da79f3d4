import { Injectable } from '@nestjs/common';
import { CodeChecks, type SecondFactor, SecondFactors, type User } from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import { blameChannel, Channels } from '@thornbill/notifications';
import { AccountMail } from '../mail/account-mail.js';

@Injectable()
export class CodeSender {
  constructor(
    private readonly factors: SecondFactors,
    private readonly codes: CodeChecks,
    private readonly mail: AccountMail,
    private readonly channels: Channels,
  ) {}

  /** Sends nothing for the factors whose codes the user has at hand. */
  async send(user: User, { type, contact }: Pick<SecondFactor, 'type' | 'contact'>): Promise<void> {
    const offer = await this.factors.offer(type);
    const code = await this.codes.issue(user.id, offer, contact);
    if (contact === null) return;
    if (offer.providerType === 'SMS') {
      const values: Record<string, string> = { code, userEmail: user.email };
      const text = offer.smsVerificationMessageTemplate.replace(
        /\$\{(code|userEmail)\}/g,
        (_, name: string) => values[name] ?? '',
      );
      await this.channels.textTo(user.tenantId, contact, text).catch(blameChannel);
    }
    if (offer.providerType !== 'EMAIL') return;
    if (!(await this.mail.sendCode(contact, code, offer.verificationCodeLifetime)))
      throw new BadInputError('The system has no mail settings');
  }
}
