import { credentialsIdOf } from '@thornbill/messages';
import { BadInputError, toError } from '@thornbill/model';
import { X509Certificate } from 'node:crypto';
import type { Document } from '../common/table.js';

const MAX_PATTERN_LENGTH = 1000;

export function certificateIdOf({ raw }: X509Certificate): string {
  return credentialsIdOf(raw.toString('base64'));
}

/** The start of the chain in which each certificate is signed by the next, and that one is an authority. */
export function signedPart(chain: readonly X509Certificate[]): X509Certificate[] {
  const broken = chain.findIndex(
    (issuer, index) => index > 0 && !chain[index - 1]?.verify(issuer.publicKey),
  );
  const signed = chain.slice(0, broken < 0 ? undefined : broken);
  // A profile may trust any certificate as a signer, but what that one signed must be an authority to sign in turn.
  const firstLeaf = signed.findIndex((each, index) => index > 0 && !each.ca);
  return signed.slice(0, firstLeaf < 0 ? undefined : firstLeaf + 1);
}

/** Group 1 of the profile's pattern in the certificate's common name. */
export async function deviceNameIn(
  leaf: X509Certificate,
  configuration: Document,
): Promise<string | undefined> {
  const commonName = leaf.toLegacyObject().subject.CN;
  if (typeof commonName !== 'string') return undefined;
  const matcher = (await compile(configuration)).matcher(commonName);
  return (matcher.find() ? matcher.group(1) : undefined) ?? undefined;
}

/** The provision key of a profile that trusts a certificate. Refuses a configuration that cannot work. */
export async function provisionKeyOf(configuration: Document): Promise<string> {
  await compile(configuration);
  const { provisionDeviceSecret: text } = configuration;
  try {
    const [base64 = ''] = String(text)
      .replace(/^[^]*?-----BEGIN CERTIFICATE-----/, '')
      .split('-----END');
    return certificateIdOf(new X509Certificate(Buffer.from(base64, 'base64')));
  } catch {
    throw new BadInputError('provisionDeviceSecret must be an X.509 certificate in PEM');
  }
}

/** On a linear-time engine, as the pattern is a tenant's and the name a stranger's. */
async function compile({
  certificateRegExPattern: given,
}: Document): Promise<import('re2js').RE2JS> {
  const { RE2JS } = await import('re2js');
  const source = typeof given === 'string' && given !== '' ? given : '(.*)';
  try {
    if (source.length > MAX_PATTERN_LENGTH)
      throw new Error(`it exceeds ${MAX_PATTERN_LENGTH} characters`);
    const pattern = RE2JS.compile(source);
    if (pattern.groupCount() === 0) throw new Error('it needs a group for the device name');
    return pattern;
  } catch (error) {
    throw new BadInputError(`Invalid certificateRegExPattern: ${toError(error).message}`);
  }
}
