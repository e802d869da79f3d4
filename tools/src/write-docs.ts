// `npm run docs` writes the generated pages, and the chart's schema. With --check it only fails if one is stale.
import { NodeCatalogue } from '@thornbill/rule-engine';
import { RULE_NODES } from '@thornbill/rule-nodes';
import { readFileSync, writeFileSync } from 'node:fs';
import { ruleNodesPage } from './rule-nodes-page.js';
import { settingsPage } from './settings-page.js';
import { tenantProfilesPage } from './tenant-profiles-page.js';
import { valuesSchema } from './values-schema.js';

const pages = {
  'k8s/helm/thornbill/values.schema.json': valuesSchema(),
  'docs/reference/settings.md': settingsPage(),
  'docs/reference/tenant-profiles.md': tenantProfilesPage(),
  'docs/reference/rule-nodes.md': ruleNodesPage(new NodeCatalogue(RULE_NODES).all()),
};

for (const [file, text] of Object.entries(pages)) {
  if (!process.argv.includes('--check')) {
    writeFileSync(file, text);
  } else if (readFileSync(file, 'utf8') !== text) {
    console.error(`${file} is stale: run npm run docs`);
    process.exitCode = 1;
  }
}
