import { readFileSync } from 'node:fs';

const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), 'utf8'));
const { paths } = readJson('./tsconfig.base.json').compilerOptions;

/** What every suite shares. */
export const common = {
  rootDir: import.meta.dirname,
  roots: ['apps', 'libs', 'bench', 'e2e'].map((folder) => `<rootDir>/${folder}`),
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

/** `npm test`: everything that needs only Node. A `*.servers.test.ts` needs real servers. */
export default {
  ...common,
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: ['\\.servers\\.test\\.ts$'],
  testTimeout: 30_000,
};
