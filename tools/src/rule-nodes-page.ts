import type { NodeType } from '@thornbill/rules';

export function ruleNodesPage(nodes: readonly NodeType[]): string {
  const intro =
    'This page is generated from the descriptors by `npm run docs`. Types start with `org.thingsboard.rule.engine.`, ' +
    "and `GET /api/component/{type}` gives a node's defaults and the JSON Schema of its configuration. Any node can also give `Failure`.";
  const sections = [...new Set(nodes.map(({ category }) => category))].sort().map((category) =>
    [
      `## ${category.charAt(0)}${category.slice(1).toLowerCase()}\n`,
      '| Node | Type | Does | Configuration | Labels |',
      '| --- | --- | --- | --- | --- |',
      ...nodes
        .filter((node) => node.category === category)
        .map(row)
        .sort(),
    ].join('\n'),
  );
  return `${['# Rule nodes', intro, ...sections].join('\n\n')}\n`;
}

function row({
  name,
  type,
  description,
  labels,
  hasCustomLabels,
  configurationSchema,
}: NodeType): string {
  const keys = Object.keys(configurationSchema.properties ?? {}).map((key) => `\`${key}\``);
  const own = labels.slice(0, -1);
  const shown = hasCustomLabels ? ['Any'] : [...own.slice(0, 6), ...(own.length > 6 ? ['…'] : [])];
  return `| ${name} | \`${type.replace('org.thingsboard.rule.engine.', '')}\` | ${description} | ${keys.join(', ')} | ${shown.join(', ')} |`;
}
