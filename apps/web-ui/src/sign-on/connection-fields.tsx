import type { ReactNode } from 'react';
import {
  type Binding,
  ChoiceField,
  Row,
  SecretField,
  TagsField,
  TextField,
} from '../forms/index.js';
import type { Provider } from './providers.js';

const KINDS = { issuer: 'OpenID Connect, by its issuer', endpoints: 'OAuth 2.0, by its endpoints' };

const AUTHENTICATIONS = {
  BASIC: 'In a header (Basic)',
  POST: 'In the body (POST)',
  NONE: 'Not at all (public client)',
};

/** All that a new provider needs. */
export function ConnectionFields({ of }: { of: Binding<Provider> }): ReactNode {
  const { id, issuerUri, clientAuthenticationMethod } = of.value;
  const byIssuer = typeof issuerUri === 'string';
  return (
    <>
      <Row>
        <TextField label="Title" placeholder="The provider’s host" first of={of.at('title')} />
        <ChoiceField
          label="Kind"
          choices={KINDS}
          of={{
            value: byIssuer ? 'issuer' : 'endpoints',
            set: (kind) => of.patch({ issuerUri: kind === 'issuer' ? (issuerUri ?? '') : null }),
          }}
        />
      </Row>
      {byIssuer ? (
        <TextField
          label="Issuer"
          type="url"
          placeholder="https://login.example.com/realms/acme"
          required
          of={of.at('issuerUri')}
        />
      ) : (
        <>
          <Row>
            <TextField
              label="Authorization endpoint"
              type="url"
              required
              of={of.at('authorizationUri')}
            />
            <TextField label="Token endpoint" type="url" required of={of.at('accessTokenUri')} />
          </Row>
          <Row>
            <TextField label="User info endpoint" type="url" of={of.at('userInfoUri')} />
            <TextField label="JSON Web Key Set" type="url" of={of.at('jwkSetUri')} />
          </Row>
        </>
      )}
      <Row>
        <TextField label="Client ID" autoComplete="off" required of={of.at('clientId')} />
        <SecretField
          label="Client secret"
          description={id && 'Left empty, it stays, unless the provider’s address changes.'}
          disabled={clientAuthenticationMethod === 'NONE'}
          of={of.at('clientSecret')}
        />
      </Row>
      <Row>
        <ChoiceField
          label="Send the secret"
          placeholder="As the provider prefers"
          choices={AUTHENTICATIONS}
          of={of.at('clientAuthenticationMethod')}
          onClear={() => of.patch({ clientAuthenticationMethod: null })}
        />
        <TagsField label="Scopes" required of={of.at('scope')} />
      </Row>
    </>
  );
}
