import { SETTING_GROUPS } from '@thornbill/runtime';
import { z } from 'zod';

export function settingsPage(): string {
  const sections = Object.entries(SETTING_GROUPS).map(([heading, group]) =>
    [
      `## ${heading}\n`,
      '| Variable | Default | Meaning |',
      '| --- | --- | --- |',
      ...Object.entries<z.ZodType>(group).map(([name, schema]) => row(name, schema)),
    ].join('\n'),
  );
  const intro =
    'Settings are environment variables, checked once at start. An empty one counts as unset. ' +
    'This page is generated from their schema by `npm run docs`.';
  return `${['# Settings', intro, ...sections].join('\n\n')}\n`;
}

function row(name: string, schema: z.ZodType): string {
  const { default: fallback, enum: choices } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
  });
  // A list of addresses is shown as it is typed, and a flag has its default only once it is parsed.
  const value = fallback ?? schema.safeParse(undefined).data;
  const shown =
    value === undefined ? '' : `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
  const list = choices
    ? ` One of ${choices.map((choice) => `\`${String(choice)}\``).join(', ')}.`
    : '';
  return `| \`${name}\` | ${shown} | ${schema.description ?? ''}${list} |`;
}
