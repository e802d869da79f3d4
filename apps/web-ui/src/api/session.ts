import { useSyncExternalStore } from 'react';

export interface Tokens {
  token: string;
  refreshToken: string;
}

const KEY = 'thornbill.session';

/** Set in a tab that a public link has opened. */
export const PUBLIC_ID = /^\/dashboards?\//.test(location.pathname)
  ? new URLSearchParams(location.search).get('publicId')
  : null;

/** Only in memory, so that a public link neither uses nor ends a login in another tab. */
let visitorTokens: Tokens | null = null;

/** In local storage, so that every tab shares one login, its renewals and its end. */
export function storedTokens(): Tokens | null {
  if (PUBLIC_ID !== null) return visitorTokens;
  return JSON.parse(localStorage.getItem(KEY) ?? 'null') as Tokens | null;
}

export function storeTokens(tokens: Tokens | null): void {
  if (PUBLIC_ID !== null) visitorTokens = tokens;
  else if (tokens) localStorage.setItem(KEY, JSON.stringify(tokens));
  else localStorage.removeItem(KEY);
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent('storage'));
}

interface Claims {
  userId: string;
  iat: number;
  exp: number;
  impersonator?: object;
}

export function claimsOf(token: string): Claims {
  const [, claims = ''] = token.split('.');
  return JSON.parse(atob(claims.replaceAll('-', '+').replaceAll('_', '/'))) as Claims;
}

/** Who is logged in, as the token says. It stays the same when the token is renewed. */
function loggedInUserId(): string | null {
  const tokens = storedTokens();
  return tokens && claimsOf(tokens.token).userId;
}

/** Whether an administrator has logged in as this user. */
export function isImpersonated(): boolean {
  const tokens = storedTokens();
  return tokens !== null && claimsOf(tokens.token).impersonator !== undefined;
}

function onStorage(listener: () => void): () => void {
  addEventListener('storage', listener);
  return () => removeEventListener('storage', listener);
}

export function useLoggedInUserId(): string | null {
  return useSyncExternalStore(onStorage, loggedInUserId);
}
