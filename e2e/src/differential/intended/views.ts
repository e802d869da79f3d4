import { absent, type Intended, type Sighting } from '../differences.js';

const at = (
  check: Sighting['check'],
  path: Sighting['path'],
  ours: Sighting['ours'],
): Sighting => ({
  suite: 'views',
  check,
  path,
  ours,
});
const notFound = (check: RegExp) =>
  at(check, undefined, (ours) => ours === 404 || ours === '404/32');
const point = (ts: string, value: string) => [{ ts: `#170000000${ts}`, value }];

const ON_CREATION = 'data: latest values copied on creation';
const NEW_POINT = 'data: latest values after a new point';
const AT_THE_END = 'data: late points at and past the end bound';
const HALF_LOGIN = '2fa: a password gives half a login';

/** In entity views, and in the features that share their suite. */
export const VIEWS: Intended[] = [
  {
    reason: "A view's latest values never disagree with its history.",
    row: 'Latest values obey the same keys and bounds as history',
    seen: [
      at(ON_CREATION, '.no keys.t', point('4000', '14')),
      at(ON_CREATION, '.no keys.secret', point('4000', '104')),
      at(NEW_POINT, /^\.empty keys\.(t|secret)\.0\.ts$/, '#1700000009000'),
      at(NEW_POINT, '.empty keys.t.0.value', '19'),
      at(NEW_POINT, '.empty keys.secret.0.value', '109'),
      at(NEW_POINT, '.empty keys.extra', point('9000', '1')),
      at(AT_THE_END, '.bounded.t.0.ts', '#1700000002000'),
      at(AT_THE_END, '.bounded.t.0.value', '12'),
      at('query: filters', '.key filter', []),
    ],
  },
  {
    reason: 'A copied attribute keeps its type.',
    row: 'stays a string, as does',
    seen: [at(/^node: copies the chosen keys/, '.client.fw', '1.2')],
  },
  {
    reason: 'A file that is no image is bad input.',
    row: 'A file that is no image gets 400',
    seen: [at('image: refusals', '.not an image', '400/31')],
  },
  {
    // Once its settings can be saved, this suite changes them for all, and needs a server of its own.
    reason: 'Two-factor login is missing, so a password gives a whole login.',
    row: 'two-factor login',
    seen: [
      notFound(/^2fa: /),
      at(HALF_LOGIN, '.body.scope', absent),
      at(HALF_LOGIN, '.body.scopes.0', 'TENANT_ADMIN'),
      at(HALF_LOGIN, '.body.seconds', 9000),
      at(HALF_LOGIN, '.body.refreshToken', '<jwt>'),
      at('2fa: what half a login can do', '.user', ({ authority }) => authority === 'TENANT_ADMIN'),
      at('2fa: what half a login can do', '.devices', ({ data }) => data.length > 0),
      at('2fa: four failures lock the account', '.login', 'ok'),
    ],
  },
];
