import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Customer } from '../api/entities.js';
import type { Body } from '../api/operations.js';
import { ContactFields } from '../entities/contact.js';
import { FormDialog } from '../forms/index.js';
import { navigate } from '../shell/leave-guard.js';
import { type Actions, deleteAction, editAction } from '../ui/index.js';

type Draft = Body<'post', '/api/customer'>;

export function CustomerDialog({ customer = {} }: { customer?: Draft }): ReactNode {
  const isNew = !customer.id;
  const save = async (draft: Draft): Promise<void> => {
    const { id } = await api.post('/api/customer', {}, draft);
    if (isNew) navigate(`/customers/${id.id}`);
  };
  return (
    <FormDialog
      title={isNew ? 'Add customer' : 'Edit customer'}
      verb={isNew ? 'Add customer' : 'Save'}
      size="lg"
      initial={customer}
      save={save}
    >
      {(form) => <ContactFields of={form} />}
    </FormDialog>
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
      'Its users are deleted, and its devices, assets and dashboards are unassigned.',
    ),
  ];
}
