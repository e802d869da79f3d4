import type { NodeType } from '@thornbill/rules';

interface Schema {
  readonly description?: string;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly items?: Schema;
  readonly anyOf?: readonly Schema[];
  readonly enum?: readonly unknown[];
  readonly contentMediaType?: string;
}

const MOST_LISTED = 6;

const INTRO = `# Rule nodes

This page is generated from the nodes' descriptors by \`npm run docs\`. \`GET /api/component/{type}\` gives the same as JSON, with every choice and the default scripts.

- Each type starts with \`org.thingsboard.rule.engine.\`, which is left out here.
- Any node can give the label \`Failure\`, besides those listed.
- A default is the value that a new node starts with.
- A _pattern_ is a text in which \`\${key}\` stands for a value of the metadata, and \`$[key]\` for one of the body. \`$[*]\` is the whole body.`;

export function ruleNodesPage(nodes: readonly NodeType[]): string {
  const categories = [...new Set(nodes.map(({ category }) => category))].sort();
  const sections = categories.flatMap((category) => [
    `## ${category.charAt(0)}${category.slice(1).toLowerCase()}`,
    ...nodes
      .filter((node) => node.category === category)
      .map(section)
      .sort(),
  ]);
  return `${[INTRO, ...sections].join('\n\n')}\n`;
}

function section(node: NodeType): string {
  const { name, description, hasCustomLabels, configurationSchema, defaultConfiguration } = node;
  const type = node.type.replace('org.thingsboard.rule.engine.', '');
  const own = node.labels.slice(0, -1);
  const labels = hasCustomLabels ? 'any' : listOf(own) || 'none';
  const rows = Object.entries((configurationSchema as Schema).properties ?? {}).flatMap(
    ([key, schema]) => {
      if (schema.description === undefined)
        throw new Error(`The setting ${key} of the node "${name}" needs a .describe()`);
      return rowsOf(key, schema, memberOf(defaultConfiguration, key));
    },
  );
  const table = ['| Setting | Meaning | Default |', '| --- | --- | --- |', ...rows].join('\n');
  return [
    `### ${name}`,
    description,
    `Type: \`${type}\`. Labels: ${labels}.`,
    ...(rows.length > 0 ? [table] : []),
  ].join('\n\n');
}

/** The row of a setting, and those of its members that are described. */
function rowsOf(path: string, schema: Schema, preset: unknown): string[] {
  const shape = schema.anyOf?.[0] ?? schema;
  const [prefix, parent] = shape.items ? [`${path}[]`, memberOf(preset, '0')] : [path, preset];
  const members = Object.entries((shape.items ?? shape).properties ?? {})
    .filter(([, { description }]) => description !== undefined)
    .flatMap(([key, member]) => rowsOf(`${prefix}.${key}`, member, memberOf(parent, key)));
  const choices = ((shape.items ?? shape).enum ?? []).filter(Boolean).map(String);
  const meaning = `${schema.description ?? ''}${choices.length > 0 ? ` (${listOf(choices)})` : ''}`;
  const isShown = members.length === 0 && !schema.contentMediaType && (preset ?? '') !== '';
  const text = typeof preset === 'string' ? preset : JSON.stringify(preset);
  return [`| \`${path}\` | ${meaning} | ${isShown ? `\`${text}\`` : ''} |`, ...members];
}

function memberOf(json: unknown, key: string): unknown {
  return (json as Record<string, unknown> | null | undefined)?.[key];
}

function listOf(names: readonly string[]): string {
  const shown = names.slice(0, MOST_LISTED).map((name) => `\`${name}\``);
  return [...shown, ...(names.length > MOST_LISTED ? ['…'] : [])].join(', ');
}
