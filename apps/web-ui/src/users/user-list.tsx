import { Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { idOrNull, type User } from '../api/entities.js';
import type { Body, Page } from '../api/operations.js';
import { EntityLink } from '../entities/entity-link.js';
import {
  type Binding,
  ChoiceField,
  EntityField,
  FormDialog,
  Row,
  TextField,
} from '../forms/index.js';
import { HomeFields } from '../home-dashboards/home-fields.js';
import { type Access, accessOf, ROLES, useUser } from '../shell/user.js';
import {
  AddButton,
  CREATED,
  deleteAction,
  editAction,
  Empty,
  openDialog,
  PagedList,
  type PageLink,
  personName,
  Titled,
} from '../ui/index.js';
import { AccessField, AccessTag, flagsOf } from './access.js';
import { AccountState } from './account-state.js';
import { AccessDialog, showPasswordLink } from './user-access.js';

type Draft = Body<'post', '/api/user'>;

/** `mixed` is for users of several roles and customers. */
export function UserList({
  load,
  mixed = false,
}: {
  load: (link: PageLink) => Promise<Page<User>>;
  mixed?: boolean;
}): ReactNode {
  const me = useUser();
  return (
    <PagedList<User>
      label="Users"
      load={load}
      onOpen={({ id }) => openDialog(<AccessDialog userId={id.id} />)}
      empty={
        <Empty icon={Users} title="No users yet">
          A new user gets a link with which to choose a password.
        </Empty>
      }
      columns={[
        {
          title: 'User',
          sort: 'email',
          cell: (user) => (
            <Titled title={personName(user)} note={personName(user) !== user.email && user.email} />
          ),
        },
        {
          title: 'Role',
          cell: (user) => (
            <>
              {ROLES[user.authority]} <AccessTag of={user} />
            </>
          ),
        },
        { title: 'Account', cell: (user) => <AccountState user={user} /> },
        mixed && {
          title: 'Customer',
          minor: true,
          cell: ({ customerId }) => idOrNull(customerId) && <EntityLink entity={customerId} />,
        },
        CREATED,
      ]}
      actions={(user) => [
        me.canManage && editAction(<UserDialog user={user} />),
        me.canManage &&
          user.id.id !== me.id.id &&
          deleteAction(
            user.email,
            () => api.delete('/api/user/{userId}', { userId: user.id.id }),
            'Their sessions and API keys stop working.',
          ),
      ]}
    />
  );
}

function firstAccessOf(authority: Draft['authority']): Access {
  return authority === 'CUSTOMER_USER' ? 'OPERATOR' : 'FULL';
}

/** Without `of`, the dialog asks for the role. */
export function AddUserButton({ of }: { of?: Omit<Draft, 'email'> }): ReactNode {
  const authority = of?.authority ?? 'TENANT_ADMIN';
  const dialog = (
    <UserDialog
      user={{ email: '', authority, ...flagsOf(firstAccessOf(authority)), ...of }}
      asksRole={of === undefined}
    />
  );
  return <AddButton onClick={() => openDialog(dialog)}>Add user</AddButton>;
}

export function PersonFields({ of }: { of: Binding<Draft> }): ReactNode {
  return (
    <>
      <TextField label="Email" type="email" required first of={of.at('email')} />
      <Row>
        <TextField label="First name" of={of.at('firstName')} />
        <TextField label="Last name" of={of.at('lastName')} />
      </Row>
      <TextField
        label="Phone"
        placeholder="+15551234567"
        description="For notifications by SMS, with the country code."
        of={of.at('phone')}
      />
    </>
  );
}

/** The access follows the role, unless it has been changed. */
function inRole(user: Draft, authority: Draft['authority']): Draft {
  const isUntouched = accessOf(user) === firstAccessOf(user.authority);
  return {
    ...user,
    authority,
    customerId: null,
    ...(isUntouched && flagsOf(firstAccessOf(authority))),
  };
}

function UserDialog({ user, asksRole }: { user: Draft; asksRole?: boolean }): ReactNode {
  const me = useUser();
  const isNew = !user.id;
  const save = async (draft: Draft): Promise<void> => {
    const saved = await api.post('/api/user', { sendActivationMail: 'false' }, draft);
    if (isNew) await showPasswordLink(saved, false);
  };
  const { SYS_ADMIN: _, ...roles } = ROLES;
  return (
    <FormDialog
      title={isNew ? 'Add user' : 'Edit user'}
      verb={isNew ? 'Add user' : 'Save'}
      initial={user}
      save={save}
    >
      {(form) => (
        <>
          <PersonFields of={form} />
          {asksRole && (
            <Row>
              <ChoiceField
                label="Role"
                choices={roles}
                of={{
                  value: form.value.authority,
                  set: (authority) => form.set(inRole(form.value, authority)),
                }}
              />
              {form.value.authority === 'CUSTOMER_USER' && (
                <EntityField label="Customer" type="CUSTOMER" required of={form.at('customerId')} />
              )}
            </Row>
          )}
          <AccessField of={form} disabled={user.id?.id === me.id.id} />
          {me.isTenantAdmin && (
            <HomeFields
              of={form.at('additionalInfo')}
              description="A customer’s user gets it only if it is assigned to that customer."
            />
          )}
        </>
      )}
    </FormDialog>
  );
}
