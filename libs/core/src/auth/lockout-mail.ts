import { Injectable } from '@nestjs/common';
import { AccountService, PASSWORD_SETTINGS, SecuritySettings } from '@thornbill/entities';
import { AccountMail } from '../mail/account-mail.js';

/** Tells the address in the security settings of each account that is locked. */
@Injectable()
export class LockoutMail {
  constructor(accounts: AccountService, settings: SecuritySettings, mail: AccountMail) {
    accounts.lockedOut.on(({ email }) =>
      mail.unawaited(async () => {
        const { userLockoutNotificationEmail: to } = await settings.read(PASSWORD_SETTINGS);
        if (!to) return;
        const text = `The account ${email} was disabled after too many failed logins. An administrator can enable it again.\n`;
        mail.notify({ to, subject: 'An account was locked', text });
      }),
    );
  }
}
