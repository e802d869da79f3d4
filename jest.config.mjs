import { readFileSync } from 'node:fs';
import './tools/short-lived.cjs';

const preload = `--require "${import.meta.dirname}/tools/short-lived.cjs"`;
process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ''} ${preload}`;

const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), 'utf8'));
const { paths } = readJson('./tsconfig.base.json').compilerOptions;

/** What every suite shares. */
const common = {
  rootDir: import.meta.dirname,
  roots: ['apps', 'libs', 'bench', 'tools', 'e2e'].map((folder) => `<rootDir>/${folder}`),
  testEnvironment: '<rootDir>/tools/test-environment.mjs',
  // By default Jest walks every global after each file, only to warn of later use.
  testEnvironmentOptions: { globalsCleanup: 'off' },
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': ['@swc/jest', { ...readJson('./.swcrc'), swcrc: false }],
    // These are ES modules that CommonJS packages require, which Jest allows only from Node 24.
    'node_modules/(path-to-regexp|cookie)/.*\\.js$': ['@swc/jest', { swcrc: false }],
  },
  transformIgnorePatterns: ['^(?!.*node_modules/(path-to-regexp|cookie)/).*node_modules/'],
  moduleNameMapper: {
    ...Object.fromEntries(
      Object.entries(paths).map(([name, [file]]) => [`^${name}$`, `<rootDir>/${file}`]),
    ),
    '^(\\.{1,2}/.*)\\.js$': ['$1.ts', '$1.js'],
  },
};

/** These folders test a running deployment, of the shape in THORNBILL_E2E_SHAPE. The rest start what they need. */
const PLATFORM_TESTS = '/e2e/src/(api|devices|rules)/';

/**
 * The cluster's run covers the server's SQL, and `npm test` the monolith's wiring. What is left for
 * a monolith on a server is the journal and the attribute cache under several connections. The
 * real clients meet a monolith there too.
 */
const ON_POSTGRES =
  '(telemetry|attributes|uploads|state|rpc|queues|replay|saving|ownership|notifications|\\.servers)';

const PLATFORM_FILES = { postgres: ON_POSTGRES, cluster: '', embedded: '(?<!\\.servers)' };

/** A `*.servers.test.ts` needs more than Node, so `npm test` leaves it to `npm run test:cluster`. */
const withServers = process.env.THORNBILL_E2E_SHAPE !== undefined;

function standaloneFiles() {
  // These start clusters of servers, which is too slow for CI: `npm run test:infrastructure`.
  if (process.env.THORNBILL_INFRASTRUCTURE_TESTS) return '\\.infrastructure';
  if (withServers) return '\\.servers';
  // These start and kill whole processes: `npm run test:slow`.
  if (process.env.THORNBILL_SLOW_TESTS) return '\\.slow';
  return '(?<!\\.servers|\\.slow|\\.infrastructure)';
}

export default {
  testTimeout: 30_000,
  // Many tests wait for a socket or a timeout, so there are more workers than a small machine's cores.
  maxWorkers: 3,
  testSequencer: './tools/longest-first.mjs',
  projects: [
    {
      ...common,
      displayName: 'standalone',
      testRegex: `${standaloneFiles()}\\.test\\.ts$`,
      testPathIgnorePatterns: [PLATFORM_TESTS],
    },
    {
      ...common,
      displayName: 'platform',
      testRegex: `${PLATFORM_TESTS}.*${PLATFORM_FILES[process.env.THORNBILL_E2E_SHAPE ?? 'embedded']}\\.test\\.ts$`,
      globalSetup: '<rootDir>/e2e/global-setup.mjs',
      globalTeardown: '<rootDir>/e2e/global-teardown.mjs',
    },
  ],
};
