import { Injectable } from '@nestjs/common';
import {
  AccountLinks,
  AdminSettings,
  type LinkPurpose,
  type Scope,
  systemScope,
  type User,
  UserService,
} from '@thornbill/entities';
import { type Mail, sendMail, smtpSettings } from '@thornbill/outbound';
import {
  Addresses,
  type Log,
  Logger,
  publicUrl,
  Settings,
  throttledWarning,
} from '@thornbill/runtime';
import { LRUCache } from 'lru-cache';
import { Branding } from '../system/branding.js';

const MAIL = systemScope('account mail');
const RESET_MAILS_PER_HOUR = 5;

export const LINK_PATHS: Record<LinkPurpose, string> = {
  activation: '/api/noauth/activate?activateToken=',
  reset: '/api/noauth/resetPassword?resetToken=',
};

type Subject = (productName: string) => string;

const LINK_MAILS: Record<LinkPurpose, { subject: Subject; lead: string }> = {
  activation: {
    subject: (product) => `Activate your ${product} account`,
    lead: 'An account has been made for you. To activate it, choose a password here:',
  },
  reset: {
    subject: (product) => `Reset your ${product} password`,
    lead: 'Somebody asked to reset your password. If it was you, choose a new one here:',
  },
};

/** The mail that users get about their accounts. Without mail settings there is none. */
@Injectable()
export class AccountMail {
  private readonly resetMails = new LRUCache<string, number>({
    max: 10_000,
    ttl: 3600_000,
    noUpdateTTL: true,
  });
  private readonly warn: Log;

  constructor(
    private readonly adminSettings: AdminSettings,
    private readonly links: AccountLinks,
    private readonly users: UserService,
    private readonly settings: Settings,
    private readonly addresses: Addresses,
    private readonly branding: Branding,
    logger: Logger,
  ) {
    this.warn = throttledWarning(logger);
  }

  /** Why the links in mail would open nothing for their readers. */
  linkProblem(): string | undefined {
    if (this.settings.THORNBILL_PUBLIC_URL !== undefined) return undefined;
    return `Links in mail start with ${this.publicUrl()}, which works only on the server itself. Set THORNBILL_PUBLIC_URL to the address at which users open the console, and restart.`;
  }

  /** False if there are no mail settings. */
  sendLink(scope: Scope, user: User, purpose: LinkPurpose): Promise<boolean> {
    return this.send(async () => {
      const { token, ttlMs } = await this.links.issue(scope, user.id, purpose);
      const problem = this.linkProblem();
      if (problem !== undefined) this.warn({}, problem);
      const { subject, lead } = LINK_MAILS[purpose];
      const expiry = `The link works once, until ${new Date(Date.now() + ttlMs).toUTCString()}.`;
      const text = `${lead}\n\n${this.publicUrl()}${LINK_PATHS[purpose]}${token}\n\n${expiry}\n`;
      return { to: user.email, subject: subject((await this.branding.read()).name), text };
    });
  }

  /** In the background, so that neither the answer nor its time tells whether the address is known. */
  offerReset(email: string): void {
    this.unawaited(async () => {
      const user = await this.users.findByEmail(MAIL, email);
      if (user === null) return;
      const sent = this.resetMails.get(user.email) ?? 0;
      if (sent >= RESET_MAILS_PER_HOUR) return;
      this.resetMails.set(user.email, sent + 1);
      await this.sendLink(MAIL, user, 'reset');
    });
  }

  /** In the background: the password is set, whatever becomes of the mail. */
  confirm({ email }: User, subjectFor: Subject): void {
    this.unawaited(() =>
      this.send(async () => {
        const subject = subjectFor((await this.branding.read()).name);
        const text = `${subject}. You can log in at ${this.publicUrl()} as ${email}.\n`;
        return { to: email, subject, text };
      }),
    );
  }

  /** False if there are no mail settings. */
  sendCode(to: string, code: string, lifeSeconds: number): Promise<boolean> {
    return this.send(async () => {
      const { name } = await this.branding.read();
      const life =
        lifeSeconds < 120 ? `${lifeSeconds} seconds` : `${Math.floor(lifeSeconds / 60)} minutes`;
      const text = `Your code is ${code}\n\nIt works once, within ${life}. If you did not ask for it, change your password.\n`;
      return { to, subject: `Your ${name} verification code`, text };
    });
  }

  /** In the background. */
  notify(mail: Mail): void {
    this.unawaited(() => this.send(() => mail));
  }

  unawaited(work: () => Promise<unknown>): void {
    work().catch((err: unknown) => this.warn({ err }, 'A mail to a user was not sent'));
  }

  private async send(compose: () => Mail | Promise<Mail>): Promise<boolean> {
    const server = await this.adminSettings.reveal(MAIL, 'mail');
    if (server !== null) await sendMail(smtpSettings.parse(server), await compose());
    return server !== null;
  }

  private publicUrl(): string {
    return publicUrl(this.settings, this.addresses);
  }
}
