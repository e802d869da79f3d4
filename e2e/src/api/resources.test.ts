import { createHash, randomBytes } from 'node:crypto';
import { newCustomerUser, newTenant, newUser, RestClient, sysadmin } from '../harness/index.js';
import { fetchAs, newImage, png, sendFile } from '../harness/resources.js';
import { ALL, anonymous, send } from './calls.js';

const SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 400"><script/></svg>';

let tenant, other;
beforeAll(async () => ([tenant, other] = await Promise.all([newTenant(), newTenant()])));

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const bytesOf = async (client, path) =>
  Buffer.from(await (await fetchAs(client, path)).arrayBuffer());
const statusOf = async (client, path) => (await client.request('GET', path)).status;
const dataUrl = (bytes) => `data:image/png;base64,${bytes.toString('base64')}`;
const upload = (client, bytes, resourceType = 'GENERAL') =>
  sendFile(client, 'POST', '/api/resource/upload', 'file.bin', bytes, { resourceType });

test('an image is known by its bytes, gets a preview, and keeps its link when it is replaced', async () => {
  const { link, descriptor } = await newImage(tenant, 'Grundriß 1.jpg', png(500, 1000));
  expect(link).toBe('/api/images/tenant/Grundriß 1.jpg');
  expect(descriptor).toMatchObject({ mediaType: 'image/png', width: 500, height: 1000 });
  const preview = await bytesOf(tenant, `${link}/preview`);
  expect([preview.readUInt32BE(16), preview.readUInt32BE(20)]).toEqual([125, 250]);
  expect(sha256(preview)).toBe(descriptor.previewDescriptor.etag);

  const headers = { 'if-none-match': `"${descriptor.etag}"` };
  expect((await fetchAs(tenant, link, { headers })).status).toBe(304);
  await sendFile(tenant, 'PUT', link, 'new.png', png(4, 4));
  expect((await fetchAs(tenant, link, { headers })).status).toBe(200);
  expect(await bytesOf(tenant, link)).toEqual(png(4, 4));
  expect(await statusOf(other, link)).toBe(404);
});

test('uploads of one name at once each get a key', async () => {
  const images = await Promise.all([1, 2, 3].map(() => newImage(tenant, 'twin.png')));
  const keys = images.map(({ resourceKey }) => resourceKey);
  expect(keys.sort()).toEqual(['twin.png', 'twin_(1).png', 'twin_(2).png']);
});

test('an SVG is only ever served as a sandboxed attachment', async () => {
  const { link, publicLink } = await newImage(tenant, 'drawing.png', SVG);
  for (const path of [link, `${link}/preview`, publicLink]) {
    expect(Object.fromEntries((await fetchAs(tenant, path)).headers)).toMatchObject({
      'content-type': 'image/svg+xml',
      'content-disposition': expect.stringMatching(/^attachment/),
      'content-security-policy': expect.stringMatching(/^default-src 'none';.* sandbox$/),
    });
  }
});

test.each([
  ['a page', () => '<html><svg></svg></html>', 400, 'not a PNG'],
  ['a file that is cut short', () => png(900, 900).subarray(0, 300), 400, 'cannot be read'],
  ['too many pixels', () => png(1, 1, [9000, 9000]), 413, '64 megapixels'],
  ['too many bytes', () => Buffer.alloc(10 * 2 ** 20 + 1), 413, 'at most'],
])('%s is refused as an image', async (_, bytes, status, words) => {
  const reply = await sendFile(tenant, 'POST', '/api/image', 'bad.png', bytes());
  expect([reply.status, reply.body.message]).toEqual([status, expect.stringContaining(words)]);
});

test('a resource of many pieces comes back whole, and a reader gets no key store', async () => {
  const bytes = randomBytes(300_000);
  const { id, link } = (await upload(tenant, bytes, 'PKCS_12')).body;
  expect(sha256(await bytesOf(tenant, link))).toBe(sha256(bytes));
  const reader = await newUser(tenant, { readOnly: true });
  for (const path of [link, `/api/resource/${id.id}`, `/api/resource/${id.id}/download`])
    expect(await statusOf(reader, path)).toBe(403);
});

test("tenants read the system's images, and neither change them nor see its key stores", async () => {
  const { link } = await newImage(sysadmin, `${crypto.randomUUID()}.png`, png(7, 9));
  const store = (await upload(sysadmin, 'secret', 'JKS')).body;
  const listed = async (query) => JSON.stringify(await tenant.get(`/api/${query}${ALL}`));
  expect(await listed('images?')).not.toContain(link);
  expect(await listed('images?includeSystemImages=true&')).toContain(link);
  expect(await listed('resource?')).not.toContain(store.link);
  expect([await statusOf(tenant, link), await statusOf(tenant, store.link)]).toEqual([200, 403]);
  expect((await tenant.request('DELETE', link)).status).toBe(403);
  expect((await tenant.request('PUT', `${link}/public/false`)).status).toBe(403);
  await sysadmin.delete(link);
  await sysadmin.delete(`/api/resource/${store.id.id}`);
});

test("the tenant profile's limits hold, also for uploads at once", async () => {
  const configuration = { type: 'DEFAULT', maxResourceSize: 100, maxResourcesInBytes: 250 };
  const profile = await sysadmin.post('/api/tenantProfile', {
    name: crypto.randomUUID(),
    profileData: { configuration },
  });
  const limited = await newTenant({ tenantProfileId: profile.id });
  expect((await upload(limited, Buffer.alloc(101))).body.message).toContain('100 bytes');
  const replies = await Promise.all([1, 2, 3].map(() => upload(limited, Buffer.alloc(100))));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 400]);
  const { id } = replies.find(({ status }) => status === 200).body;
  const path = `/api/resource/${id.id}/data`;
  expect((await sendFile(limited, 'PUT', path, 'b', Buffer.alloc(100, 1))).status).toBe(200);
});

test('a data URL moves to the gallery once, and its deletion names all that use it', async () => {
  const image = dataUrl(png(11, 11));
  const assets = await tenant.post('/api/assetProfile', { name: 'Sites', image });
  expect(assets.image).toBe('tb-image;/api/images/tenant/sites_asset_profile.png');
  const devices = await tenant.get(
    `/api/deviceProfile/${(await tenant.get('/api/deviceProfileInfo/default')).id.id}`,
  );
  expect((await tenant.post('/api/deviceProfile', { ...devices, image })).image).toBe(assets.image);
  const link = assets.image.replace('tb-image;', '');
  const configuration = { widgets: [{ text: `![Plan](${link})` }] };
  await tenant.post('/api/dashboard', { title: 'Uses it', configuration });
  await other.post('/api/dashboard', { title: "Another tenant's", configuration });
  const former = await tenant.post('/api/dashboard', { title: 'Used it', configuration });
  await tenant.post('/api/dashboard', { ...former, configuration: {} });

  const { status, body } = await send(tenant, 'DELETE', link);
  expect(status).toBe(400);
  expect(body.references).toMatchObject({
    DASHBOARD: [{ name: 'Uses it' }],
    DEVICE_PROFILE: [{ name: 'default' }],
    ASSET_PROFILE: [{ name: 'Sites' }],
  });
  await tenant.delete(`${link}?force=true`);
  expect(await statusOf(tenant, link)).toBe(404);
});

test('a refused save leaves no image, and a data URL that the gallery cannot take stays', async () => {
  const image = 'data:image/bmp;base64,Qk0=';
  const saved = await tenant.post('/api/dashboard', { title: 'Stale', image });
  expect(saved.image).toBe(image);
  const refused = { ...saved, title: 'Stale <b>', image: dataUrl(png(12, 12)) };
  expect((await send(tenant, 'POST', '/api/dashboard', refused)).status).toBe(400);
  expect((await tenant.get(`/api/images?${ALL}&textSearch=Stale`)).data).toEqual([]);
});

test('an exported dashboard keeps its pictures in a tenant where their keys are taken', async () => {
  const { link } = await newImage(tenant, 'floor 1.png', png(13, 13));
  await newImage(other, 'floor 1.png', png(14, 14));
  const module = (await upload(tenant, 'export {}', 'JS_MODULE')).body;
  const configurationWith = (image) => ({
    background: `tb-image;${image}`,
    html: `<img src="${encodeURI(image)}">`,
    script: `tb-resource;${module.link}`,
    lost: 'tb-image;/api/images/tenant/lost.png',
  });
  const draft = { title: 'Floors', configuration: configurationWith(link) };
  const { id } = await tenant.post('/api/dashboard', draft);
  const exported = await tenant.get(`/api/dashboard/${id.id}?includeResources=true`);
  expect(exported.resources.map(({ type }) => type).sort()).toEqual(['IMAGE', 'JS_MODULE']);

  const moved = '/api/images/tenant/floor 1_(1).png';
  for (let round = 0; round < 2; round++) {
    const imported = await other.post('/api/dashboard', { ...exported, id: null });
    expect(imported).toMatchObject({ configuration: configurationWith(moved), resources: null });
  }
  expect(await bytesOf(other, moved)).toEqual(png(13, 13));
  expect(await bytesOf(other, link)).toEqual(png(14, 14));
  expect(String(await bytesOf(other, module.link))).toBe('export {}');
});

test('a visitor gets only the images that are public, or that a public dashboard shows', async () => {
  const [open, shown, hidden] = await Promise.all(
    ['open.png', 'shown.png.png', 'shown.png'].map((name) => newImage(tenant, name)),
  );
  for (const { link } of [shown, hidden]) await tenant.request('PUT', `${link}/public/false`);
  const showing = ({ link }) =>
    tenant.post('/api/dashboard', { title: link, configuration: { plan: `tb-image;${link}` } });
  await showing(hidden);
  const publishing = `/api/customer/public/dashboard/${(await showing(shown)).id.id}`;
  const { id, assignedCustomers } = await tenant.post(publishing);
  const publicId = assignedCustomers[0].customerId.id;
  const { token } = await anonymous.post('/api/auth/login/public', { publicId });
  const visitor = new RestClient(tenant.url, token);

  const paths = [open.link, shown.link, hidden.link, `${hidden.link}/preview`];
  paths.push(`/api/resource/js/${hidden.id.id}/download`, '/api/resource/image/tenant/shown.png');
  const statuses = await Promise.all(paths.map((path) => statusOf(visitor, path)));
  expect(statuses).toEqual([200, 200, 403, 403, 403, 403]);
  expect((await visitor.get(`/api/dashboard/${id.id}?includeResources=true`)).resources).toBeNull();
  expect(await visitor.get('/api/system/maps')).toEqual({ tiles: null });
  expect(await statusOf(anonymous, hidden.publicLink)).toBe(404);
  expect(await statusOf(await newCustomerUser(tenant), hidden.link)).toBe(200);
  await tenant.delete(publishing);
  expect(await statusOf(visitor, shown.link)).toBe(403);
});

test('images go with their tenant', async () => {
  const { publicLink } = await newImage(other, 'last.png');
  expect(await statusOf(anonymous, publicLink)).toBe(200);
  await sysadmin.delete(`/api/tenant/${other.tenantId}`);
  expect(await statusOf(anonymous, publicLink)).toBe(404);
});

test.each([
  'https://example.com/{z}/{x}.png',
  'https://example.com/{z}/{x}/{y}.png?key={key}',
  'https://{z}.example.com/{x}/{y}',
  'https://user@example.com/{z}/{x}/{y}',
  'https://*.example.com/{z}/{x}/{y}',
  'javascript://example.com/{z}/{x}/{y}',
])('%s is refused for map tiles', async (url) => {
  const settings = { key: 'maps', jsonValue: { tiles: { url } } };
  const { status, body } = await send(sysadmin, 'POST', '/api/admin/settings', settings);
  expect([status, body.fields[0].path]).toEqual([400, ['jsonValue', 'tiles', 'url']]);
});
