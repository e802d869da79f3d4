import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';

const base = ['layer:base'];
const platform = [...base, 'layer:platform'];
const domain = [...platform, 'layer:domain'];
const only = (sourceTag, onlyDependOnLibsWithTags) => ({ sourceTag, onlyDependOnLibsWithTags });

const depConstraints = [
  only('layer:base', base),
  only('layer:platform', platform),
  only('layer:domain', domain),
  only('role:core', domain),
  only('role:rule-engine', domain),
  only('role:rule-nodes', [...domain, 'role:rule-engine']),
  only('role:transport-common', platform),
  only('role:protocol', [...platform, 'role:transport-common']),
  only('layer:tool', [...domain, 'layer:roles', 'layer:tool']),
  only('layer:app', [...domain, 'layer:roles', 'layer:tool']),
  only('layer:web', platform),
  {
    sourceTag: 'edge',
    notDependOnLibsWithTags: ['storage'],
    bannedExternalImports: ['pg', 'typeorm'],
  },
];

// One program for the whole workspace is much quicker than one for each project, unless Nx runs only one.
const project = process.env.NX_TASK_TARGET_PROJECT ? true : './tsconfig.json';

const telemetryTable = /\b(FROM|JOIN|INTO|UPDATE|TRUNCATE)\s+(ts_\w+|attribute)\b/;
const TELEMETRY_SQL = {
  selector: `Literal[value=${telemetryTable}], TemplateElement[value.raw=${telemetryTable}]`,
  message: 'Only libs/telemetry holds SQL on time series and attributes.',
};
const SERVICE_SUBCLASS = {
  selector: 'ClassDeclaration[superClass.name=/Service$/][superClass.name!="EntityService"]',
  message: 'A service extends only EntityService. Share logic through functions.',
};
const forbid = (...syntax) => ({ 'no-restricted-syntax': ['error', ...syntax] });

const tests = ['**/*.test.ts', '**/testing/**', 'e2e/**'];

export default defineConfig(
  { ignores: ['dist', 'data', '.nx', '.servers', '**/generated'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [ts.configs.recommended],
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': [
        'error',
        { depConstraints, checkDynamicDependenciesExceptions: ['@thornbill/.*'] },
      ],
      eqeqeq: 'error',
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: tests,
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': [
        'error',
        { ignoreRestSiblings: true, argsIgnorePattern: '^_' },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['apps/web-ui/src/**/*.{ts,tsx}'],
    ignores: tests,
    plugins: { 'react-hooks': reactHooks },
    languageOptions: { parserOptions: { project: './apps/web-ui/tsconfig.json' } },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^@thornbill/(?!dashboards(/link)?$|model/spreadsheet-formula$)',
              message: 'The console uses only the public API, and the formats that it shares.',
            },
          ],
        },
      ],
    },
  },
  {
    files: ['{apps,libs}/**/*.ts'],
    ignores: tests,
    rules: forbid(TELEMETRY_SQL, SERVICE_SUBCLASS),
  },
  { files: ['libs/telemetry/**/*.ts'], rules: forbid(SERVICE_SUBCLASS) },
  {
    files: ['libs/**/*.ts'],
    ignores: [...tests, '**/migrations/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          name: '@thornbill/database',
          importNames: ['sqlMigration'],
          message: 'A migration is a file of its own, in a folder named migrations.',
        },
      ],
    },
  },
  { files: tests, languageOptions: { globals: globals.jest } },
);
