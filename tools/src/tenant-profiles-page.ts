import { LIMIT_GROUPS, type LimitField } from '@thornbill/entities';

const INTRO = `A tenant profile sets the limits of every tenant that is on it. A system administrator edits it in the console, or with \`POST /api/tenantProfile\`:

\`\`\`json
{
  "name": "Small",
  "profileData": {
    "configuration": { "type": "DEFAULT", "maxDevices": 100, "transportDeviceTelemetryMsgRateLimit": "10:1,300:60" }
  }
}
\`\`\`

- A member that is left out, \`null\`, empty or 0 sets no limit, unless its row says otherwise.
- A rate is a list of \`count:seconds\` pairs. The one above allows 10 uploads a second and 300 a minute.
- Rates and WebSocket counts apply in each process on its own. Monthly limits apply to the whole cluster: see [Usage](../guides/usage.md).
- ThingsBoard's other limits are [ignored](#ignored). They are stored and returned as sent, and so are members that this page does not list.

This page is generated from the profile's schema by \`npm run docs\`.`;

export function tenantProfilesPage(): string {
  const groups = Object.entries<Record<string, LimitField>>(LIMIT_GROUPS);
  const sections = groups.flatMap(([heading, group]) => {
    const rows = Object.entries(group)
      .filter(([, { isIgnored }]) => !isIgnored)
      .map(([name, { description }]) => `| \`${name}\` | ${description} |`);
    return rows.length > 0 ? table(heading, '| Member | Meaning |', rows) : [];
  });
  const ignored = new Map<string, string[]>();
  for (const [name, { isIgnored, description }] of groups.flatMap(([, group]) =>
    Object.entries(group),
  ))
    if (isIgnored) ignored.set(description, [...(ignored.get(description) ?? []), `\`${name}\``]);
  const rows = Array.from(ignored, ([reason, names]) => `| ${names.join(', ')} | ${reason} |`);
  sections.push(table('Ignored', '| Members | Why |', rows));
  return `${['# Tenant profiles', INTRO, ...sections].join('\n\n')}\n`;
}

function table(heading: string, head: string, rows: readonly string[]): string {
  return [`## ${heading}\n`, head, '| --- | --- |', ...rows].join('\n');
}
