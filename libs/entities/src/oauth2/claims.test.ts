import { namesOf, placementOf, subjectOf, tenantNameOf, verifiedEmailOf } from './claims.js';
import { clientConfigurationShape } from './client-configuration.js';

const mapper = (given = {}) => clientConfigurationShape.mapperConfig.parse(given);
const email = 'ada@example.com';
const trusting = { trustedEmailDomains: ['example.com'] };
const byLoginName = { basic: { emailAttributeKey: 'upn' } };

test.each([
  [{ email, email_verified: true }, {}, true],
  [{ email, email_verified: 'true' }, {}, true],
  [{ email, email_verified: 'false' }, {}, false],
  [{ email, xms_edov: true }, {}, true],
  [{ email }, {}, false],
  [{ email }, trusting, true],
  [{ email, email_verified: false }, trusting, false],
  [{ email: 'ada@sub.example.com' }, trusting, false],
  [{ upn: email, email: 'own@example.org', email_verified: true }, byLoginName, false],
  [{ upn: email }, { ...byLoginName, ...trusting }, true],
])('the address in %j under %j is verified: %s', (claims, given, isVerified) => {
  const read = () => verifiedEmailOf(claims, mapper(given));
  if (isVerified) expect(read()).toBe(email);
  else expect(read).toThrow('not verified');
});

test('a pattern needs exactly one value, and takes it as text', () => {
  const custom = mapper({
    basic: { tenantNameStrategy: 'CUSTOM', tenantNamePattern: 'Org %{org.name}' },
  });
  expect(tenantNameOf({ org: { name: '$& %{x}' } }, custom, email)).toBe('Org $& %{x}');
  for (const org of [undefined, { name: ' ' }, { name: ['a', 'b'] }])
    expect(() => tenantNameOf({ org }, custom, email)).toThrow('exactly one value');
});

test('the first rule that a claim meets counts, whether that is a list or is named by a URL', () => {
  const roleClaim = 'https://example.com/roles';
  const roleRules = [
    { value: 'boss', authority: 'TENANT_ADMIN', role: 'FULL' },
    { value: 'guest', authority: 'CUSTOMER_USER', role: 'VIEWER', customerNamePattern: 'Guests' },
  ];
  const place = (held) => placementOf({ [roleClaim]: held }, mapper({ roleClaim, roleRules }));
  expect(place(['guest', 'boss'])).toEqual({ customerName: null, role: 'FULL' });
  expect(place('guest')).toEqual({ customerName: 'Guests', role: 'VIEWER' });
  expect(() => place(undefined)).toThrow('no role');
});

test('an id that JSON has rounded names nobody', () => {
  const subjects = ['583231', '1175928847299063801', '"1175928847299063801"'].map((id) =>
    subjectOf(JSON.parse(`{"id": ${id}}`)),
  );
  expect(subjects).toEqual(['583231', undefined, '1175928847299063801']);
});

test('a name that cannot be stored is left out', () => {
  for (const given_name of ['<Ada>', 'a'.repeat(256)])
    expect(namesOf({ given_name, family_name: 'King' }, mapper())).toEqual({
      firstName: null,
      lastName: 'King',
    });
});
