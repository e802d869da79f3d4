// What tenants and customers share.
import type { ReactNode } from 'react';
import type { Body } from '../api/operations.js';
import { type Binding, Row, TextField } from '../forms/index.js';
import { type Column, Titled } from '../ui/index.js';
import { DescriptionField, descriptionOf } from './owned.js';

type Contact = Pick<
  Body<'post', '/api/customer'>,
  'title' | 'email' | 'phone' | 'address' | 'city' | 'state' | 'zip' | 'country' | 'additionalInfo'
>;

export function ContactFields<Entity extends Contact>({
  of,
  children,
}: {
  of: Binding<Entity>;
  children?: ReactNode;
}): ReactNode {
  const form = of.as<Contact>();
  return (
    <>
      <Row>
        <TextField label="Title" required first of={form.at('title')} />
        {children}
      </Row>
      <Row>
        <TextField label="Email" type="email" of={form.at('email')} />
        <TextField label="Phone" of={form.at('phone')} />
      </Row>
      <Row>
        <TextField label="Address" of={form.at('address')} />
        <TextField label="City" of={form.at('city')} />
      </Row>
      <Row>
        <TextField label="Postal code" of={form.at('zip')} />
        <TextField label="State or province" of={form.at('state')} />
        <TextField label="Country" of={form.at('country')} />
      </Row>
      <DescriptionField of={form} />
    </>
  );
}

const placeOf = ({ city, country }: Contact): string => [city, country].filter(Boolean).join(', ');

export function contactLine(contact: Contact): string {
  return [descriptionOf(contact), contact.email, contact.phone, placeOf(contact)]
    .filter(Boolean)
    .join(' · ');
}

export function contactColumns<Row extends Contact>(): Column<Row>[] {
  return [
    {
      title: 'Title',
      sort: 'title',
      cell: (row) => <Titled title={row.title} note={descriptionOf(row)} />,
    },
    { title: 'Email', sort: 'email', cell: ({ email }) => email },
    { title: 'Place', minor: true, cell: placeOf },
  ];
}
