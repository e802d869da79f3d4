import type { ReactNode } from 'react';
import {
  type Binding,
  ChoiceField,
  ListField,
  Row,
  SwitchField,
  TagsField,
  TextField,
} from '../forms/index.js';
import { ACCESS, ROLES, useUser } from '../shell/user.js';
import { Panel } from '../ui/index.js';
import { AccessChoice } from '../users/access.js';
import type { Provider } from './providers.js';

type Mapper = Provider['mapperConfig'];
type Rule = NonNullable<NonNullable<Mapper>['roleRules']>[number];

const TENANT_NAMES = {
  DOMAIN: 'The domain of the user’s address',
  EMAIL: 'The user’s address',
  CUSTOM: 'A pattern',
};
const { SYS_ADMIN: _, ...TENANT_ROLES } = ROLES;

/** What is made of the provider's claims. */
export function MapperPanels({ of }: { of: Binding<Mapper> }): ReactNode {
  return (
    <>
      <NewUsers of={of} />
      <Roles of={of} />
      <Claims of={of} />
    </>
  );
}

function NewUsers({ of }: { of: Binding<Mapper> }): ReactNode {
  const { isTenantAdmin } = useUser();
  const basic = of.at('basic');
  return (
    <Panel
      title="New users"
      description="An existing account is matched by its verified address. In a pattern, %{name} stands for a claim."
    >
      <SwitchField label="Create an account at the first sign-in" of={of.at('allowUserCreation')} />
      {of.value?.allowUserCreation && (
        <>
          <SwitchField
            label="Enable it at once"
            description="Otherwise an administrator must enable it."
            of={of.at('activateUser')}
          />
          {!isTenantAdmin && (
            <Row>
              <ChoiceField
                label="Tenant"
                description="One of this name is made if there is none."
                choices={TENANT_NAMES}
                of={basic.at('tenantNameStrategy').or('DOMAIN')}
              />
              {basic.value?.tenantNameStrategy === 'CUSTOM' && (
                <TextField
                  label="Tenant pattern"
                  placeholder="%{company}"
                  required
                  of={basic.at('tenantNamePattern')}
                />
              )}
            </Row>
          )}
          {!of.value.roleClaim && (
            <AccessChoice label="Access of new users" of={of.at('newUserRole')} />
          )}
          <TextField
            label="Home dashboard"
            description="Its title."
            placeholder="None"
            of={basic.at('defaultDashboardName')}
          />
          {basic.value?.defaultDashboardName && (
            <SwitchField label="Always in full screen" of={basic.at('alwaysFullScreen')} />
          )}
        </>
      )}
      {(of.value?.allowUserCreation === true || Boolean(of.value?.roleClaim)) && (
        <TextField
          label="Customer pattern"
          placeholder="%{company}"
          description={
            of.value?.roleClaim
              ? 'For the rules that name no customer.'
              : 'Without one, new users are tenant administrators.'
          }
          of={basic.at('customerNamePattern')}
        />
      )}
    </Panel>
  );
}

function Roles({ of }: { of: Binding<Mapper> }): ReactNode {
  const rules = of.at('roleRules');
  return (
    <Panel
      title="Roles from a claim"
      description="At each sign-in, the first rule whose value the claim holds sets the role. A user whom no rule fits is refused."
    >
      <TextField
        label="Role claim"
        placeholder="None"
        description="Such as groups, roles or realm_access.roles."
        of={of.at('roleClaim')}
      />
      {(Boolean(of.value?.roleClaim) || Boolean(rules.value?.length)) && (
        <ListField<Rule>
          of={rules}
          noun="rule"
          blank={() => ({ value: '', authority: 'CUSTOMER_USER', role: 'OPERATOR' })}
        >
          {(rule) => (
            <Row>
              <TextField label="Value" required of={rule.at('value')} />
              <ChoiceField label="Role" choices={TENANT_ROLES} of={rule.at('authority')} />
              <ChoiceField label="Access" choices={ACCESS} of={rule.at('role')} />
              {rule.value.authority === 'CUSTOMER_USER' && (
                <TextField
                  label="Customer"
                  placeholder={of.value?.basic?.customerNamePattern || 'A name or a pattern'}
                  of={rule.at('customerNamePattern')}
                />
              )}
            </Row>
          )}
        </ListField>
      )}
    </Panel>
  );
}

const SOURCES = { BASIC: 'The provider’s claims', GITHUB: 'GitHub’s list of addresses' };

function Claims({ of }: { of: Binding<Mapper> }): ReactNode {
  const basic = of.at('basic');
  return (
    <Panel title="Addresses and names">
      <Row>
        <TextField label="Email claim" placeholder="email" of={basic.at('emailAttributeKey')} />
        <TextField
          label="First name claim"
          placeholder="given_name"
          of={basic.at('firstNameAttributeKey')}
        />
        <TextField
          label="Last name claim"
          placeholder="family_name"
          of={basic.at('lastNameAttributeKey')}
        />
      </Row>
      <ChoiceField label="The address comes from" choices={SOURCES} of={of.at('type')} />
      <TagsField
        label="Trusted domains"
        description="An address in these counts as verified if the provider says nothing of that. List only domains in which users cannot choose their own address."
        of={of.at('trustedEmailDomains')}
      />
    </Panel>
  );
}
