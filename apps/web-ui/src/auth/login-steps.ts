import type { Answer } from '../api/operations.js';
import { ApiError } from '../api/request.js';
import { storeTokens, type Tokens } from '../api/session.js';
import { navigate } from '../shell/leave-guard.js';

type LoginAnswer = Answer<'post', '/api/auth/login'>;

/** It is good only for the second factor, and is never stored. */
export type HalfToken = Extract<LoginAnswer, { scope: string }>;
export type ProviderButton = Answer<'post', '/api/noauth/oauth2Clients'>[number];

export type Step =
  | { name: 'login'; problem?: string | undefined; providers?: ProviderButton[] }
  | { name: 'new password'; resetToken: string; reason: string }
  | { name: 'second factor'; half: HalfToken }
  | { name: 'done' };

interface Refusal {
  errorCode?: number;
  resetToken?: string;
  providers?: ProviderButton[];
}

const PASSWORD_EXPIRED = 15;
const WANTED_PAGE = 'thornbill.wanted-page';

const isOnLoginPage = (): boolean => /^\/login(\/|$)/.test(location.pathname);

/** Before the browser leaves for a provider. */
export function keepWantedPage(): void {
  if (isOnLoginPage()) return;
  sessionStorage.setItem(WANTED_PAGE, location.pathname + location.search + location.hash);
}

/** Starts the session, on the page that the user came for. */
export function enter(tokens: Tokens): void {
  // "//host" would be another site.
  const wanted = sessionStorage.getItem(WANTED_PAGE)?.replace(/^\/+/, '/');
  sessionStorage.removeItem(WANTED_PAGE);
  storeTokens(tokens);
  if (isOnLoginPage()) navigate(wanted ?? '/', { replace: true });
}

/** Follows the answer to a first factor. It throws a refusal that shows no way on. */
export async function stepAfter(attempt: Promise<LoginAnswer>): Promise<Step> {
  try {
    const answer = await attempt;
    if ('scope' in answer) return { name: 'second factor', half: answer };
    enter(answer);
    return { name: 'done' };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const { errorCode, resetToken, providers }: Refusal = error.body;
    if (providers) return { name: 'login', problem: error.message, providers };
    if (resetToken === undefined) throw error;
    const reason =
      errorCode === PASSWORD_EXPIRED
        ? 'Your password has expired.'
        : 'Your password no longer meets the rules for passwords.';
    return { name: 'new password', resetToken, reason };
  }
}
