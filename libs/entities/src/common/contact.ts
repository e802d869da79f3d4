export const CONTACT_COLUMNS = {
  country: 'text',
  state: 'text',
  city: 'text',
  address: 'text',
  address2: 'text',
  zip: 'text',
  phone: 'text',
  email: 'text',
} as const;

export type Contact = { readonly [Property in keyof typeof CONTACT_COLUMNS]: string | null };

export const NO_CONTACT = Object.fromEntries(
  Object.keys(CONTACT_COLUMNS).map((property) => [property, null]),
) as Contact;
