import { credentialsIdOf } from '@thornbill/messages';
import { BadInputError } from '@thornbill/model';
import { X509Certificate } from 'node:crypto';

const BEGIN = '-----BEGIN CERTIFICATE-----';

export function certificateIdOf({ raw }: X509Certificate): string {
  return credentialsIdOf(raw.toString('base64'));
}

/** The first one of PEM text, or of the bare base64 in which credentials are stored. */
export function firstCertificateIn(text: string, property: string): X509Certificate {
  const start = text.indexOf(BEGIN);
  const [base64 = ''] = text.slice(start < 0 ? 0 : start + BEGIN.length).split('-----', 1);
  try {
    return new X509Certificate(Buffer.from(base64, 'base64'));
  } catch {
    throw new BadInputError(`${property} must be an X.509 certificate in PEM`);
  }
}
