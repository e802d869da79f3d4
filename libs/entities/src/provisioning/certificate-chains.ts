import { BadInputError, toError } from '@thornbill/model';
import type { X509Certificate } from 'node:crypto';
import type { Document } from '../common/table.js';
import { certificateIdOf, firstCertificateIn } from '../devices/certificates.js';

const MAX_PATTERN_LENGTH = 1000;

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
  return certificateIdOf(firstCertificateIn(String(text), 'provisionDeviceSecret'));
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
