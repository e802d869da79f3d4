import { type Intended, type Sighting } from '../differences.js';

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
const point = (ts: string, value: string) => [{ ts: `#170000000${ts}`, value }];

const ON_CREATION = 'data: latest values copied on creation';
const NEW_POINT = 'data: latest values after a new point';
const AT_THE_END = 'data: late points at and past the end bound';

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
    reason: "An authenticator app's secret is shown once.",
    row: 'secret is shown once',
    seen: [at(/^2fa: /, /\.configs\.TOTP\.authUrl$/, null)],
  },
  {
    reason:
      'The code that enrolled is used up. It is the one before, if a time step has ended since.',
    row: 'A code works once',
    seen: [at('2fa: TOTP codes', /^\.(current|one step old)$/, '400/31')],
  },
];
