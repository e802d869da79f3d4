import { RestClient } from '@thornbill/bench/client';
import { URI } from 'otpauth';

export const TWO_FACTORS = {
  providers: [
    { providerType: 'TOTP', issuerName: 'Acme & Co' },
    { providerType: 'BACKUP_CODE', codesQuantity: 5 },
  ],
  minVerificationCodeSendPeriod: 30,
  totalAllowedTimeForVerification: 600,
};

const CONFIG = '/api/2fa/account/config';

/** Sets up an authenticator app, and backup codes, which it gives. */
export async function enrol(user: RestClient): Promise<string[]> {
  const app = await user.post(`${CONFIG}/generate?providerType=TOTP`);
  await user.post(`${CONFIG}?verificationCode=${URI.parse(app.authUrl).generate()}`, app);
  const backup = await user.post(`${CONFIG}/generate?providerType=BACKUP_CODE`);
  await user.post(CONFIG, backup);
  return backup.codes;
}

/** A client with whatever token the password gives. */
export async function byPassword({ url, email, password }) {
  const answer = await new RestClient(url).post('/api/auth/login', { username: email, password });
  return Object.assign(new RestClient(url, answer.token), answer);
}

export const checkPath = (type: string, code: string) =>
  `/api/auth/2fa/verification/check?providerType=${type}&verificationCode=${code}`;
