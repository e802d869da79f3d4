// Shows that each border rule refuses what it should. Without Nx's project graph, for one, ESLint
// skips the layer rule and still exits 0.
import { ESLint } from 'eslint';
import ts from 'typescript-eslint';

const LAYERS = '@nx/enforce-module-boundaries';
const PROBES = [
  ['libs/partitioning', "import '@thornbill/cache';", LAYERS],
  ['libs/core', "import '@thornbill/rule-engine';", LAYERS],
  ['libs/transport/mqtt', "import '@thornbill/database';", LAYERS],
  ['libs/core', "export const sql = 'SELECT FROM ts_latest';", 'no-restricted-syntax'],
  ['libs/entities', "import '@thornbill/rules';", LAYERS],
  ['libs/entities', 'export class A extends DeviceService {}', 'no-restricted-syntax'],
  ['libs/entities', "import { sqlMigration } from '@thornbill/database';", 'no-restricted-imports'],
];

const eslint = new ESLint({ overrideConfig: ts.configs.disableTypeChecked });
for (const [project, code, rule] of PROBES) {
  const [{ messages }] = await eslint.lintText(code, { filePath: `${project}/src/probe.ts` });
  if (messages.some(({ ruleId }) => ruleId === rule)) continue;
  console.error(`Lint let ${project} have: ${code}`);
  process.exitCode = 1;
}
