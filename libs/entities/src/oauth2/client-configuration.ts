import { z } from 'zod';
import { ROLES } from '../users/rights.js';

/** Absent, null and blank are the same, as forms and exports have each. */
function optional(
  schema: z.ZodType<string, string>,
): z.ZodType<string | null, string | null | undefined> & { _zod: { optin: 'optional' } } {
  return z
    .string()
    .trim()
    .nullish()
    .transform((given) => (given?.length ? given : null))
    .pipe(schema.nullable() as never) as never;
}

const short = z.string().max(255);
const text = optional(short);
const url = optional(
  z.url({ protocol: /^https?$/, error: 'Expected an http or https URL' }).max(2000),
);

const basicMapper = z.object({
  emailAttributeKey: text.describe('By default `email`.'),
  firstNameAttributeKey: text.describe('By default `given_name`.'),
  lastNameAttributeKey: text.describe('By default `family_name`.'),
  tenantNameStrategy: z.enum(['DOMAIN', 'EMAIL', 'CUSTOM']).nullable().default('DOMAIN'),
  tenantNamePattern: text,
  customerNamePattern: text.describe("Makes new users a customer's. `%{name}` is a claim."),
  defaultDashboardName: text,
  alwaysFullScreen: z.boolean().default(false),
});

const roleRule = z.object({
  value: short.trim().min(1),
  authority: z.enum(['TENANT_ADMIN', 'CUSTOMER_USER']),
  role: z.enum(ROLES),
  customerNamePattern: text.describe("By default the basic mapper's."),
});

const mapperConfig = z
  .object({
    allowUserCreation: z.boolean().default(false),
    activateUser: z.boolean().default(true),
    type: z.enum(['BASIC', 'GITHUB'], 'Only BASIC and GITHUB are supported').default('BASIC'),
    basic: basicMapper.prefault({}),
    newUserRole: z.enum(ROLES).default('FULL').describe('Where no claim decides the role.'),
    roleClaim: text.describe('Such as `groups` or `realm_access.roles`.'),
    roleRules: z
      .array(roleRule)
      .max(1000)
      .default([])
      .describe('At each sign-in, the first whose value the claim holds gives the role.'),
    trustedEmailDomains: z
      .array(
        short
          .trim()
          .toLowerCase()
          .regex(/^[^\s@]+$/, 'Expected a domain such as example.com'),
      )
      .max(1000)
      .default([])
      .describe('An address in these counts as verified, if the provider says nothing of that.'),
  })
  .check(({ value: { basic, roleClaim, roleRules }, issues }) => {
    const refuse = (message: string, ...path: (string | number)[]): void =>
      void issues.push({ code: 'custom', input: undefined, path, message });
    if (basic.tenantNameStrategy === 'CUSTOM' && basic.tenantNamePattern === null)
      refuse('The CUSTOM strategy needs a pattern', 'basic', 'tenantNamePattern');
    if ((roleClaim === null) !== (roleRules.length === 0))
      refuse('A claim and its rules need each other', 'roleClaim');
    for (const [index, rule] of roleRules.entries()) {
      const customer = rule.customerNamePattern ?? basic.customerNamePattern;
      if (rule.authority === 'CUSTOMER_USER' && customer === null)
        refuse("A customer's user needs a customer", 'roleRules', index, 'customerNamePattern');
    }
  });

export const clientConfigurationShape = {
  issuerUri: url.describe("An OpenID provider's address. The four others are then not used."),
  authorizationUri: url,
  accessTokenUri: url,
  userInfoUri: url,
  jwkSetUri: url,
  clientId: short.trim().min(1),
  clientAuthenticationMethod: z
    .enum(['BASIC', 'POST', 'NONE'])
    .nullable()
    .default(null)
    .describe('By default BASIC, unless the provider says that it takes only POST.'),
  scope: z.array(short.trim().min(1)).min(1).max(100).default(['openid', 'email', 'profile']),
  userNameAttributeName: text.describe('Kept, and not used: a user is known by its subject.'),
  loginButtonLabel: text.describe('By default the title.'),
  loginButtonIcon: text,
  platforms: z
    .array(z.enum(['WEB', 'ANDROID', 'IOS']))
    .nullable()
    .default([]),
  mapperConfig: mapperConfig.prefault({}),
};

export type ClientConfiguration = z.output<z.ZodObject<typeof clientConfigurationShape>>;
export type MapperConfig = z.output<typeof mapperConfig>;
