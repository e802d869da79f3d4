import { RestClient } from '@thornbill/bench/client';
import { randomUUID } from 'node:crypto';

/** Makes a user, activates it and logs in. With a `customerId` it is that customer's. */
export async function newUser(admin: RestClient, fields = {}) {
  const [email, password] = [`user-${randomUUID()}@example.com`, randomUUID()];
  const authority = fields.customerId ? 'CUSTOMER_USER' : 'TENANT_ADMIN';
  const user = await admin.post('/api/user?sendActivationMail=false', {
    email,
    authority,
    ...fields,
  });
  const link = await admin.request('GET', `/api/user/${user.id.id}/activationLink`);
  const activateToken = new URL(link.text).searchParams.get('activateToken');
  const { token, refreshToken } = await new RestClient(admin.url).post(
    '/api/noauth/activate?sendActivationMail=false',
    { activateToken, password },
  );
  return Object.assign(new RestClient(admin.url, token), { user, email, password, refreshToken });
}

/** A new customer's user. */
export async function newCustomerUser(admin: RestClient) {
  const customer = await admin.post('/api/customer', { title: randomUUID() });
  return Object.assign(await newUser(admin, { customerId: customer.id }), { customer });
}

/** Calls with an API key in place of a token. */
export class KeyClient extends RestClient {
  override async request(method: string, path: string, body?: unknown) {
    const response = await fetch(new URL(path, this.url), {
      method,
      headers: { authorization: `ApiKey ${this.token}` },
      body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
    });
    return { status: response.status, text: await response.text() };
  }
}
