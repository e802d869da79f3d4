// An Nx plugin that gives every project the same three targets, so that a new one needs only its tags.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';

const SHARED_INPUTS = [
  'package-lock.json',
  'tsconfig.base.json',
  'eslint.config.mjs',
  'jest.config.mjs',
  '.swcrc',
  'proto/*',
].map((file) => `{workspaceRoot}/${file}`);

function targetsOf(root) {
  const target = (command, prerequisite) => ({
    command,
    dependsOn: [{ projects: ['workspace'], target: prerequisite }],
    inputs: ['default', '^default', ...SHARED_INPUTS],
  });
  // Only the console needs the API's types, which take a running server to make.
  const sources = root === 'apps/web-ui' ? 'api-types' : 'build';
  const typechecks = [root, `${root}/server`]
    .filter((folder) => existsSync(`${folder}/tsconfig.json`))
    .map((folder) => `tsc -p ${folder}`);
  return {
    lint: target(`eslint --max-warnings 0 ${root}`, sources),
    test: target(`npm run -s jest -- --passWithNoTests "^$PWD/${root}/"`, 'build'),
    ...(typechecks.length > 0 && { typecheck: target(typechecks.join(' && '), sources) }),
  };
}

export const createNodes = [
  '*/**/project.json',
  (files) =>
    files.map((file) => {
      const root = dirname(file);
      return [file, { projects: { [root]: { targets: targetsOf(root) } } }];
    }),
];
