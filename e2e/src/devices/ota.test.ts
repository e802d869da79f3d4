import { createHash, randomBytes } from 'node:crypto';
import {
  closeClients,
  coapRequest,
  httpRequest,
  ME,
  mqttDevice,
  newPackage,
  newProfile,
  uploadFile,
} from '../harness/device-clients.js';
import { eventually, newTenant, platform, unique } from '../harness/index.js';

const { mqttUrl, httpUrl, coapUrl } = platform;
const FILE = randomBytes(600_000);
let tenant, profile, firmware;

beforeAll(async () => {
  tenant = await newTenant();
  profile = await newProfile(tenant);
  firmware = await newPackage(tenant, profile.id, FILE);
});
afterEach(closeClients);

const assigned = () => tenant.newDevice({ deviceProfileId: profile.id, firmwareId: firmware.id });

test("a profile's package reaches its devices, and is taken back", async () => {
  const own = await newProfile(tenant);
  const software = await newPackage(tenant, own.id, Buffer.from('abc'), { type: 'SOFTWARE' });
  const device = await tenant.newDevice({ deviceProfileId: own.id });
  const client = await mqttDevice(mqttUrl, device.token);
  await client.subscribe(`${ME}/attributes`);
  const saved = await tenant.post('/api/deviceProfile', { ...own, softwareId: software.id });
  const attributes = {
    sw_title: software.title,
    sw_version: '1.10',
    sw_size: 3,
    sw_checksum: createHash('sha256').update('abc').digest('hex'),
    sw_checksum_algorithm: 'SHA256',
  };
  expect(JSON.parse((await client.next()).text)).toEqual(attributes);
  await eventually(async () =>
    expect(await tenant.latest(device.id)).toMatchObject({
      sw_state: 'INITIATED',
      target_sw_version: '1.10',
    }),
  );
  expect(await tenant.get(`/api/devices/count/SOFTWARE/${own.id.id}`)).toBe(1);
  expect((await tenant.request('DELETE', `/api/otaPackage/${software.id.id}`)).status).toBe(400);

  await tenant.post('/api/deviceProfile', { ...saved, softwareId: null });
  expect(JSON.parse((await client.next()).text).deleted.sort()).toEqual(
    Object.keys(attributes).sort(),
  );
  expect(await tenant.latest(device.id)).toMatchObject({ sw_state: 'CANCELLED' });
  await tenant.delete(`/api/otaPackage/${software.id.id}`);
});

test('taking a package back leaves a finished update as it is', async () => {
  const device = await assigned();
  const state = async () => (await tenant.latest(device.id)).fw_state;
  const shared = async () => (await tenant.attributes(device.id, 'SHARED_SCOPE')).fw_title;
  await eventually(async () => expect(await shared()).toBe(firmware.title));
  await httpRequest(httpUrl, `${device.token}/telemetry`, { fw_state: 'UPDATED' });
  await eventually(async () => expect(await state()).toBe('UPDATED'));

  await tenant.post('/api/device', { ...device.entity, firmwareId: null });
  await eventually(async () => expect(await shared()).toBeUndefined());
  expect(await state()).toBe('UPDATED');
});

test('MQTT downloads in chunks, or whole', async () => {
  const client = await mqttDevice(mqttUrl, (await assigned()).token);
  const chunk = async (id, index, size) =>
    (await client.ask(`v2/fw/request/${id}/chunk/${index}`, size)).bytes;
  expect((await chunk(1, 8, '65536')).equals(FILE.subarray(8 * 65536, 9 * 65536))).toBe(true);
  expect((await chunk(1, 9, '')).equals(FILE.subarray(9 * 65536))).toBe(true);
  expect(await chunk(1, 10, '')).toHaveLength(0);
  expect((await chunk(2, 0, '')).equals(FILE)).toBe(true);
  expect(await client.publish('v2/sw/request/1/chunk/0', '')).toBe(0x83);
  expect(await client.next()).toMatchObject({ topic: 'v2/fw/error', text: 'NOT_FOUND' });
});

test('HTTP and CoAP download the assigned package only', async () => {
  const { token } = await assigned();
  const query = `title=${firmware.title}&version=1.10`;
  const whole = await httpRequest(httpUrl, `${token}/firmware?${query}`);
  expect([whole.bytes.equals(FILE), whole.headers.get('x-filename')]).toEqual([
    true,
    'image%201.bin',
  ]);
  const statuses = [`firmware?${query}1`, 'firmware', `software?${query}`].map(
    async (path) => (await httpRequest(httpUrl, `${token}/${path}`)).status,
  );
  expect(await Promise.all(statuses)).toEqual([400, 400, 404]);
  const { bytes } = await coapRequest(coapUrl, `/fw/${token}?size=5000&chunk=2`);
  expect(bytes.equals(FILE.subarray(10_000, 15_000))).toBe(true);
  expect((await coapRequest(coapUrl, `/sw/${token}`)).code).toBe('4.04');
});

test('a package is checked, fixed once set, and only for its own profile and type', async () => {
  const info = await tenant.post('/api/otaPackage', {
    type: 'FIRMWARE',
    title: unique('fw'),
    version: '1',
    deviceProfileId: profile.id,
  });
  const refusals = [
    ['/api/device', { name: 'Empty', deviceProfileId: profile.id, firmwareId: info.id }],
    ['/api/device', { name: 'Type', deviceProfileId: profile.id, softwareId: firmware.id }],
    ['/api/device', { name: 'Profile', firmwareId: firmware.id }],
    ['/api/otaPackage', { ...info, version: '2' }],
    ['/api/otaPackage', { ...info, id: null }],
  ];
  for (const [path, body] of refusals)
    expect((await tenant.request('POST', path, body)).status).toBe(400);
  const upload = (checksum) =>
    uploadFile(
      tenant,
      info.id.id,
      Buffer.from('123456789'),
      `checksumAlgorithm=CRC32&checksum=${checksum}`,
    );
  expect([
    (await upload('00')).status,
    (await upload('2639F4CB')).status,
    (await upload('2639f4cb')).status,
  ]).toEqual([400, 200, 400]);
  expect((await tenant.request('GET', `/api/otaPackage/${info.id.id}/download`)).text).toBe(
    '123456789',
  );
  expect(
    (await tenant.get(`/api/otaPackages/${profile.id.id}/FIRMWARE?page=0&pageSize=5`))
      .totalElements,
  ).toBe(2);
});

// The expected values are those of the reference implementation, least byte first.
test.each([
  ['MURMUR3_32', '82f3feb4'],
  ['MURMUR3_128', 'a4cc66db5e64843c05a11e3ac7faf899'],
])('a %s checksum is computed', async (algorithm, checksum) => {
  const fields = { type: 'FIRMWARE', title: unique('fw'), version: '1' };
  const { id } = await tenant.post('/api/otaPackage', {
    ...fields,
    deviceProfileId: (await newProfile(tenant)).id,
  });
  const { body } = await uploadFile(
    tenant,
    id.id,
    Buffer.from('123456789'),
    `checksumAlgorithm=${algorithm}`,
  );
  expect(body.checksum).toBe(checksum);
});
