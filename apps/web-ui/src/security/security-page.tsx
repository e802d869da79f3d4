import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Body } from '../api/operations.js';
import { useApi } from '../api/queries.js';
import { storeTokens } from '../api/session.js';
import { DurationField, PageForm, Row, TextField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { Loaded, Page, PageTabs, Panel } from '../ui/index.js';
import { PasswordSettings } from './password-settings.js';
import { TwoFactorSettings } from './two-factor-settings.js';

export default function SecurityPage(): ReactNode {
  return (
    <Page title="Security" description="These hold for the users of every tenant." layout="form">
      <PageTabs
        base="/security"
        tabs={[
          { path: 'passwords', label: 'Passwords', content: <PasswordSettings /> },
          { path: 'two-factor', label: 'Two-factor login', content: <TwoFactorSettings /> },
          { path: 'tokens', label: 'Tokens', content: <TokenSettings /> },
        ]}
      />
    </Page>
  );
}

function TokenSettings(): ReactNode {
  const { canManage } = useUser();
  const save = async (settings: Body<'post', '/api/admin/jwtSettings'>): Promise<void> => {
    const { token, refreshToken } = await api.post('/api/admin/jwtSettings', {}, settings);
    if (token && refreshToken) storeTokens({ token, refreshToken });
  };
  return (
    <Loaded from={useApi('/api/admin/jwtSettings')}>
      {(stored) => (
        <PageForm stored={stored} readOnly={!canManage} save={save}>
          {(form) => (
            <Panel
              title="Tokens"
              description="A session ends when it has not been used for as long as a refresh token lasts. Tokens that are out keep their times."
            >
              <Row>
                <DurationField
                  label="An access token lasts"
                  required
                  leastSec={60}
                  of={form.at('tokenExpirationTime')}
                />
              </Row>
              <Row>
                <DurationField
                  label="A refresh token lasts"
                  required
                  leastSec={900}
                  of={form.at('refreshTokenExpTime')}
                />
              </Row>
              <TextField
                label="Issuer"
                description="The iss claim of each token."
                required
                of={form.at('tokenIssuer')}
              />
            </Panel>
          )}
        </PageForm>
      )}
    </Loaded>
  );
}
