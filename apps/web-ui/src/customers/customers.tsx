import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Customer } from '../api/entities.js';
import type { Body } from '../api/operations.js';
import { ContactFields } from '../entities/contact.js';
import { EntityDialog } from '../entities/entity-dialog.js';
import { HomeFields } from '../home-dashboards/home-fields.js';
import { type Actions, deleteAction, editAction } from '../ui/index.js';

type Draft = Body<'post', '/api/customer'>;

export function CustomerDialog({ customer = {} }: { customer?: Draft }): ReactNode {
  const save = (draft: Draft): Promise<{ id: { id: string } }> =>
    api.post('/api/customer', {}, draft);
  return (
    <EntityDialog
      noun="customer"
      initial={customer}
      save={save}
      pageOf={(id) => `/customers/${id}`}
    >
      {(form) => (
        <>
          <ContactFields of={form} />
          {form.value.id && (
            <HomeFields
              of={form.at('additionalInfo')}
              description="For its users, unless they have their own. It must be assigned to this customer."
            />
          )}
        </>
      )}
    </EntityDialog>
  );
}

export function customerActions(customer: Customer, onDeleted?: () => void): Actions {
  const remove = (): Promise<void> =>
    api.delete('/api/customer/{customerId}', { customerId: customer.id.id }).then(onDeleted);
  return [
    editAction(<CustomerDialog customer={customer} />),
    deleteAction(
      customer.title,
      remove,
      'Its users are deleted, and its devices, assets, entity views and dashboards are unassigned.',
    ),
  ];
}
