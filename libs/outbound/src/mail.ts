import { toError } from '@thornbill/model';
import { z } from 'zod';

/** ThingsBoard's settings hold some numbers and flags as text. */
const flag = z.union([z.boolean(), z.stringbool()]).nullish();
const unsupported = (what: string): typeof flag =>
  flag.refine((isOn) => !isOn, `${what} is not supported`);

export const smtpSettings = z.looseObject({
  mailFrom: z.string().min(1),
  smtpProtocol: z.enum(['smtp', 'smtps']).default('smtp'),
  smtpHost: z.string().min(1),
  smtpPort: z.coerce.number().int().min(1).max(65_535),
  timeout: z.coerce.number().int().min(1).max(120_000).default(10_000),
  enableTls: flag,
  username: z.string().nullish(),
  password: z.string().nullish(),
  enableProxy: unsupported('A proxy'),
  enableOauth2: unsupported('OAuth 2.0'),
});

export type SmtpSettings = z.output<typeof smtpSettings>;

export interface Mail {
  /** One address. It is never read as a list. */
  readonly to: string;
  readonly subject: string;
  readonly text: string;
}

/** The server could not be reached, or did not take the mail. */
export class MailError extends Error {}

/** With `enableTls`, a server that offers no STARTTLS gets neither the password nor the mail. */
export async function sendMail(server: SmtpSettings, { to, subject, text }: Mail): Promise<void> {
  const { createTransport } = await import('nodemailer');
  const { timeout, username, password } = server;
  const transport = createTransport({
    host: server.smtpHost,
    port: server.smtpPort,
    secure: server.smtpProtocol === 'smtps',
    requireTLS: server.enableTls === true,
    ignoreTLS: server.enableTls !== true,
    auth: username ? { user: username, pass: password ?? '' } : undefined,
    dnsTimeout: timeout,
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    socketTimeout: timeout,
  });
  try {
    await transport.sendMail({
      from: server.mailFrom,
      to: { name: '', address: to },
      subject,
      text,
    });
  } catch (error) {
    throw new MailError(`Unable to send mail: ${toError(error).message}`);
  } finally {
    transport.close();
  }
}
