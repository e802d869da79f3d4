import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Answer, Body } from '../api/operations.js';
import { ContactFields } from '../entities/contact.js';
import { EntityDialog } from '../entities/entity-dialog.js';
import { EntityField, FormDialog, TextField } from '../forms/index.js';
import { navigate } from '../shell/leave-guard.js';
import { type Actions, editAction, openDialog } from '../ui/index.js';

export type Tenant = Answer<'get', '/api/tenant/info/{tenantId}'>;
type Draft = Body<'post', '/api/tenant'>;

export function TenantDialog({ tenant = {} }: { tenant?: Draft }): ReactNode {
  const isNew = !tenant.id;
  const save = (draft: Draft): Promise<{ id: { id: string } }> =>
    api.post('/api/tenant', {}, draft);
  return (
    <EntityDialog noun="tenant" initial={tenant} save={save} pageOf={(id) => `/tenants/${id}`}>
      {(form) => (
        <ContactFields of={form}>
          <EntityField
            label="Profile"
            type="TENANT_PROFILE"
            placeholder="The default profile"
            required={!isNew}
            of={form.at('tenantProfileId')}
          />
        </ContactFields>
      )}
    </EntityDialog>
  );
}

export function tenantActions(tenant: Tenant): Actions {
  const remove = async (typed: string): Promise<void> => {
    if (typed.trim() !== tenant.title) throw new Error('That is not the tenant’s title.');
    await api.delete('/api/tenant/{tenantId}', { tenantId: tenant.id.id });
    navigate('/tenants');
  };
  const confirmation = (
    <FormDialog
      title={`Delete ${tenant.title}?`}
      verb="Delete everything"
      danger
      initial=""
      save={remove}
    >
      {(form) => (
        <TextField
          label="Type its title to confirm"
          description="All of its users, devices and data are deleted. This cannot be undone."
          required
          first
          of={form}
        />
      )}
    </FormDialog>
  );
  return [
    editAction(<TenantDialog tenant={tenant} />),
    { label: 'Delete', icon: Trash2, danger: true, run: () => openDialog(confirmation) },
  ];
}
