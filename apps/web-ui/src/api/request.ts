import { describeProblems, type FieldProblem } from './field-problems.js';
import { storedTokens, storeTokens, type Tokens } from './session.js';

export class ApiError extends Error {
  /** Status 0 is a request that got no answer. */
  constructor(
    readonly status: number,
    message: string,
    readonly fields: readonly FieldProblem[] = [],
    /** The answer, where that is JSON. */
    readonly body: object = {},
  ) {
    super(message);
  }
}

const NEEDS_NO_TOKEN = /^\/api\/(noauth\/|auth\/(login|token))/;

/** Fills in the path's `{names}`. The other parameters make the query. */
export function urlOf(path: string, params: object): string {
  const query = new URLSearchParams();
  let filled = path;
  for (const [name, value] of Object.entries(params) as [
    string,
    string | string[] | null | undefined,
  ][]) {
    if (value === undefined || value === null || value === '') continue;
    if (path.includes(`{${name}}`))
      filled = filled.replace(`{${name}}`, encodeURIComponent(String(value)));
    else for (const each of [value].flat()) query.append(name, each);
  }
  return query.size > 0 ? `${filled}?${query.toString()}` : filled;
}

/** Sends as the logged-in user, renews an expired token once, and throws on a refusal. */
export async function request(url: string, init: RequestInit = {}): Promise<Response> {
  const tokens = NEEDS_NO_TOKEN.test(url) ? null : storedTokens();
  let response = await send(url, init, tokens);
  if (response.status === 401 && tokens) response = await send(url, init, await renew(tokens));
  if (!response.ok) throw await errorOf(response);
  return response;
}

/** Sends with a token that is not the session's, and throws on a refusal. */
export async function requestWith(
  token: string,
  url: string,
  init: RequestInit,
): Promise<Response> {
  const response = await send(url, init, { token });
  if (!response.ok) throw await errorOf(response);
  return response;
}

async function send(
  url: string,
  init: RequestInit,
  tokens: Pick<Tokens, 'token'> | null,
): Promise<Response> {
  const headers: HeadersInit = tokens ? { 'x-authorization': `Bearer ${tokens.token}` } : {};
  try {
    return await fetch(url, { ...init, headers });
  } catch {
    throw new ApiError(0, 'The server cannot be reached.');
  }
}

let renewal: Promise<Tokens> | undefined;

async function renew(refused: Tokens): Promise<Tokens> {
  const current = storedTokens();
  if (current && current.token !== refused.token) return current;
  renewal ??= exchange(refused).finally(() => (renewal = undefined));
  return renewal;
}

async function exchange({ refreshToken }: Tokens): Promise<Tokens> {
  try {
    const response = await request('/api/auth/token', {
      method: 'POST',
      body: JSON.stringify({ refreshToken }),
    });
    const tokens = (await response.json()) as Tokens;
    storeTokens(tokens);
    return tokens;
  } catch (error) {
    // An outage does not end the session.
    const isRefused = error instanceof ApiError && error.status === 401;
    if (isRefused && storedTokens()?.refreshToken === refreshToken) storeTokens(null);
    throw error;
  }
}

async function errorOf(response: Response): Promise<ApiError> {
  const type = response.headers.get('content-type') ?? '';
  let message: string | undefined;
  let body: { message?: string; fields?: FieldProblem[] } = {};
  if (type.startsWith('application/json')) {
    body = (await response.json()) as typeof body;
    if (body.fields)
      return new ApiError(response.status, describeProblems(body.fields), body.fields);
    ({ message } = body);
  }
  if (type.startsWith('text/plain')) message = await response.text();
  return new ApiError(
    response.status,
    message || `The server answered with status ${response.status}.`,
    [],
    body,
  );
}
