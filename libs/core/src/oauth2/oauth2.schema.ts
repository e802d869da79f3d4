import {
  apiJson,
  clientConfigurationShape,
  type OAuth2Client,
  oauth2ClientKind,
  REQUIRED_FOR,
} from '@thornbill/entities';
import { z } from 'zod';
import {
  document,
  entityFields,
  flag,
  idOf,
  nullable,
  readOnly,
  requiredReference,
  text,
  without,
} from '../rest/schemas.js';

export const clientSchema = z
  .object({
    ...entityFields,
    tenantId: readOnly(requiredReference),
    title: text.describe("By default the provider's host."),
    name: readOnly(z.string()),
    ...clientConfigurationShape,
    clientSecret: nullable(z.string().max(2048)).describe(
      'Never shown. If it is left out, it is kept for as long as the provider stays the same.',
    ),
    requiredFor: nullable(z.enum(REQUIRED_FOR)).describe('Who may sign in only this way.'),
    redirectPath: readOnly(z.string()).describe('The path to register with the provider.'),
    additionalInfo: document,
  })
  .check(({ value: client, issues }) => {
    if (client.issuerUri !== null) return;
    const needed = ['authorizationUri', 'accessTokenUri'] as const;
    const hasIdToken = client.jwkSetUri !== null && client.scope.includes('openid');
    for (const field of hasIdToken ? needed : [...needed, 'userInfoUri' as const]) {
      if (client[field] !== null) continue;
      issues.push({
        code: 'custom',
        input: null,
        path: [field],
        message: 'Give this, or the issuerUri',
      });
    }
  })
  .transform(without('tenantId', 'name', 'redirectPath'));

export type ClientJson = z.input<typeof clientSchema>;

export function clientJson(client: OAuth2Client): ClientJson {
  return apiJson(oauth2ClientKind, client);
}

export const clientInfoSchema = z.object({
  id: requiredReference,
  createdTime: z.number(),
  tenantId: requiredReference,
  title: z.string(),
  name: z.string(),
  providerName: text,
  platforms: clientConfigurationShape.platforms,
  requiredFor: z.enum(REQUIRED_FOR),
});

export type ClientInfoJson = z.input<typeof clientInfoSchema>;

export function clientInfoJson(client: OAuth2Client): ClientInfoJson {
  const { id, createdTime, tenantId, title, requiredFor, configuration, additionalInfo } = client;
  const providerName = additionalInfo?.providerName;
  return {
    id: idOf('OAUTH2_CLIENT', id),
    createdTime,
    tenantId: idOf('TENANT', tenantId),
    title,
    name: title,
    providerName: typeof providerName === 'string' ? providerName : null,
    platforms: configuration.platforms,
    requiredFor,
  };
}

export const loginButton = z.object({ name: z.string(), icon: text, url: z.string() });

export function loginButtonOf({
  id,
  title,
  configuration,
}: OAuth2Client): z.output<typeof loginButton> {
  const { loginButtonLabel, loginButtonIcon: icon } = configuration;
  return { name: loginButtonLabel ?? title, icon, url: `/oauth2/authorization/${id}` };
}

const domainShape = {
  ...entityFields,
  tenantId: readOnly(requiredReference),
  name: z
    .string()
    .trim()
    .toLowerCase()
    .regex(
      /^(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?$/,
      'Expected a host such as iot.example.com, with its port if that is unusual',
    ),
  oauth2Enabled: flag,
  propagateToEdge: flag.describe('Kept, and not used.'),
};

export const domainSchema = z.object(domainShape).transform(without('tenantId'));
export const domainInfoSchema = z.object({
  ...domainShape,
  oauth2ClientInfos: z.array(clientInfoSchema),
});
