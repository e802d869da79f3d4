import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { createHmac, randomInt } from 'node:crypto';
import { TooManyAttemptsError } from '../common/errors.js';
import { SecretBox } from '../installation/secret-box.js';
import { SecretKey } from '../installation/secret-key.js';
import { AccountService, LockedOutError } from '../users/account.service.js';
import { credentialsOf } from '../users/credentials.js';
import { type Caller, userCredentialsTable } from '../users/user.js';
import { FACTOR_SECRETS, type SecondFactor } from './second-factor.js';
import { stepOf } from './totp.js';
import type { Offer } from './two-factor-settings.js';

/** Under it, guessing a code of six digits takes a year and a half on average. */
const DEFAULT_RATE_LIMIT = '10:900';

/** Makes one-time codes, and judges them within the limits, which hold across all processes. */
@Injectable()
export class CodeChecks {
  private readonly box: SecretBox;
  private readonly hashKey: Buffer;

  constructor(
    private readonly database: Database,
    private readonly accounts: AccountService,
    private readonly secretKey: SecretKey,
  ) {
    this.box = new SecretBox(secretKey, FACTOR_SECRETS);
    this.hashKey = secretKey.derive('sent codes');
  }

  async seal(transaction: Transaction, secrets: readonly string[]): Promise<Buffer> {
    await this.secretKey.requireCurrent(transaction);
    return this.box.seal(JSON.stringify(secrets));
  }

  secretsOf({ secrets }: SecondFactor): string[] {
    return secrets === null ? [] : (JSON.parse(this.box.open(secrets)) as string[]);
  }

  /** A code for the caller to send to `contact`. It takes the place of the one before. */
  async issue(userId: Uuid, offer: Offer, contact: string | null): Promise<string> {
    const code = String(randomInt(1_000_000)).padStart(6, '0');
    const [now, period] = [Date.now(), offer.minVerificationCodeSendPeriod];
    const stored = await this.database.query(
      `INSERT INTO sent_code VALUES ($1, $2, $3, $4) ON CONFLICT (user_id, type)
       DO UPDATE SET sent_time = $3, code_hash = $4 WHERE sent_code.sent_time <= $5 RETURNING 1`,
      [userId, offer.providerType, now, this.hashOf(userId, contact, code), now - period * 1000],
    );
    if (stored.length === 0)
      throw new TooManyAttemptsError(`A code can be sent once in ${period} seconds`);
    return code;
  }

  /**
   * Gives the factor with the code used up, or else the refusal to throw once the transaction has
   * committed. The caller has locked the user, so guesses are counted one by one.
   */
  async judge(
    transaction: Transaction,
    user: Caller,
    offer: Offer,
    factor: SecondFactor,
    typed: string,
  ): Promise<SecondFactor | Error> {
    const { manager } = transaction;
    const { failedCodes, failedCodeTimes } = await credentialsOf(transaction, user.id);
    const limit = offer.verificationCodeCheckRateLimit ?? DEFAULT_RATE_LIMIT;
    const [most = 0, seconds = 0] = limit.split(':').map(Number);
    const now = Date.now();
    const recent = failedCodeTimes.filter((time) => time > now - seconds * 1000);
    if (recent.length >= most) {
      const minutes = Math.ceil(((recent.at(-most) ?? now) + seconds * 1000 - now) / 60_000);
      throw new TooManyAttemptsError(`Too many wrong codes. Try again in ${minutes} min`);
    }

    const spent = await this.spend(transaction, offer, factor, plainCode(typed));
    if (!(spent instanceof Error)) {
      await manager.update(userCredentialsTable, user.id, { failedCodes: 0, failedCodeTimes: [] });
      await transaction.query('DELETE FROM sent_code WHERE user_id = $1', [user.id]);
      return { ...spent, provenIn: user.session?.id ?? null, provenTime: now };
    }
    const failures = failedCodes + 1;
    await manager.update(userCredentialsTable, user.id, {
      failedCodes: failures,
      failedCodeTimes: [...recent, now],
    });
    const allowed = offer.maxVerificationFailuresBeforeUserLockout;
    if (!allowed || failures < allowed) return spent;
    await this.accounts.lockOut(transaction, user);
    return new LockedOutError();
  }

  private async spend(
    transaction: Transaction,
    offer: Offer,
    factor: SecondFactor,
    code: string,
  ): Promise<SecondFactor | Error> {
    const wrong = new BadInputError('Verification code is incorrect');
    const secrets = this.secretsOf(factor);
    if (offer.providerType === 'TOTP') {
      const step = secrets[0] === undefined ? undefined : stepOf(secrets[0], code);
      if (step === undefined) return wrong;
      if (factor.usedSteps.includes(step))
        return new BadInputError('This code has been used. Wait for the next one');
      // More than the two that can pass, as the clocks of processes differ.
      return { ...factor, usedSteps: [...factor.usedSteps, step].slice(-10) };
    }
    if (offer.providerType === 'BACKUP_CODE') {
      const left = secrets.filter((each) => plainCode(each) !== code);
      if (left.length === secrets.length) return wrong;
      return { ...factor, secrets: await this.seal(transaction, left) };
    }
    const { userId, type, contact } = factor;
    const sent = await transaction.query(
      'SELECT FROM sent_code WHERE user_id = $1 AND type = $2 AND code_hash = $3 AND sent_time > $4',
      [
        userId,
        type,
        this.hashOf(userId, contact, code),
        Date.now() - offer.verificationCodeLifetime * 1000,
      ],
    );
    return sent.length > 0 ? factor : wrong;
  }

  private hashOf(...parts: (string | null)[]): string {
    return createHmac('sha256', this.hashKey).update(JSON.stringify(parts)).digest('hex');
  }
}

/** Apps show a code in groups, and people type it so. */
export function plainCode(typed: string): string {
  return typed.replace(/[\s-]/g, '').toLowerCase();
}
