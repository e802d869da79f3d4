import { toError } from '@thornbill/model';
import { NodeDefinitionError } from '@thornbill/rule-engine';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import { z } from 'zod';
import { secretField, textField } from '../configuration-fields.js';

const PEM = { contentMediaType: 'application/x-pem-file' };

export const credentialsField = z
  .object({
    type: z.enum(['anonymous', 'basic', 'cert.PEM']),
    username: textField,
    /** With `cert.PEM`, that of the private key. */
    password: secretField,
    caCert: textField.meta(PEM),
    cert: textField.meta(PEM),
    privateKey: secretField.meta({ ...PEM, format: 'password' }),
  })
  .nullish();

export const ANONYMOUS = { type: 'anonymous' };

export function tlsOf(credentials: z.output<typeof credentialsField>): SecureContextOptions {
  if (credentials?.type !== 'cert.PEM') return {};
  const { caCert: ca, cert, privateKey: key, password: passphrase } = credentials;
  return checkedTls({ ca, cert, key, passphrase });
}

/** Leaves out what is empty, and refuses what no handshake could use. */
export function checkedTls(
  given: Readonly<Record<'ca' | 'cert' | 'key' | 'passphrase', string | undefined>>,
): SecureContextOptions {
  const options = Object.fromEntries(Object.entries(given).filter(([, text]) => text));
  try {
    createSecureContext(options);
  } catch (error) {
    throw new NodeDefinitionError(`The certificate or key is unusable: ${toError(error).message}`);
  }
  return options;
}
