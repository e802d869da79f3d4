import { eventually, newTenant, platform, telemetryPath } from '../harness/index.js';
import { deviceWithChain, SAVE_SERIES, upload } from '../harness/rule-chains.js';

const REPORT = `return {msg: Object.assign(msg, metadata), metadata: {}, msgType: msgType};`;

/** Links the steps, each `[type, configuration, label]`, in a row, and stores the body and metadata that come out. */
async function through(tenant, steps) {
  const row = [
    ['filter.TbMsgTypeFilterNode', { messageTypes: ['POST_TELEMETRY_REQUEST'] }, 'True'],
    ...steps,
    ['transform.TbTransformMsgNode', { jsScript: REPORT }],
    [SAVE_SERIES, {}],
  ];
  const nodes = Object.fromEntries(
    row.map(([type, settings], index) => [
      `n${index}`,
      [type, settings, { configurationVersion: 1 }],
    ]),
  );
  const links = row
    .slice(0, -1)
    .map(([, , label = 'Success'], index) => [`n${index}`, label, `n${index + 1}`]);
  return deviceWithChain(tenant, nodes, links);
}

const whenOut = (tenant, device, body, values) =>
  eventually(async () => {
    await upload(platform.httpUrl, device, body());
    expect(await tenant.latest(device.id)).toMatchObject(values);
  });

test('enrichment adds what the device, its customer, a related device and the tenant hold', async () => {
  const tenant = await newTenant({ city: 'Oslo' });
  const [other, customer] = [
    await tenant.newDevice(),
    await tenant.post('/api/customer', { title: 'Acme' }),
  ];
  const set = (type, id, values) =>
    tenant.post(`${telemetryPath(id).replace('DEVICE', type)}/SERVER_SCOPE`, values);
  const mapped = (target) => ({
    dataToFetch: 'ATTRIBUTES',
    dataMapping: { a: target },
    fetchTo: 'DATA',
  });
  const query = { direction: 'FROM', maxLevel: 1 };
  const device = await through(tenant, [
    ['action.TbAssignToCustomerNode', { customerNamePattern: 'Acme' }],
    [
      'action.TbCreateRelationNode',
      { ...query, relationType: 'Has', entityType: 'DEVICE', entityNamePattern: other.name },
    ],
    ['filter.TbCheckRelationNode', { ...query, relationType: 'Has' }, 'True'],
    ['metadata.TbGetAttributesNode', { serverAttributeNames: ['own'], fetchTo: 'DATA' }],
    ['metadata.TbGetDeviceAttrNode', { serverAttributeNames: ['a'], deviceRelationsQuery: query }],
    ['metadata.TbGetRelatedAttributeNode', { ...mapped('related'), relationsQuery: query }],
    ['metadata.TbGetCustomerAttributeNode', mapped('ofCustomer')],
    [
      'metadata.TbGetTenantAttributeNode',
      { dataToFetch: 'FIELDS', dataMapping: { city: 'ofTenant' } },
    ],
    ['metadata.TbGetOriginatorFieldsNode', { dataMapping: { name: 'called', label: 'label' } }],
    ['metadata.TbGetCustomerDetailsNode', { detailsList: ['TITLE', 'ID'] }],
    ['metadata.TbGetTenantDetailsNode', { detailsList: ['CITY'] }],
    ['metadata.TbFetchDeviceCredentialsNode', {}],
    [
      'metadata.TbGetTelemetryNode',
      {
        latestTsKeyNames: ['past'],
        fetchMode: 'LAST',
        useMetadataIntervalPatterns: true,
        startIntervalPattern: '0',
        endIntervalPattern: '10',
      },
    ],
  ]);
  await Promise.all([
    set('DEVICE', device.id, { own: 1 }),
    set('DEVICE', other.id, { a: 2 }),
    set('CUSTOMER', customer.id.id, { a: 3 }),
    tenant.post(`${telemetryPath(device.id)}/timeseries/ANY`, { ts: 5, values: { past: 7 } }),
  ]);
  await whenOut(tenant, device, () => ({ n: 1 }), {
    ss_own: 1,
    ss_a: '2',
    related: 2,
    ofCustomer: 3,
    ofTenant: 'Oslo',
    called: device.name,
    label: 'null',
    customer_title: 'Acme',
    customer_id: customer.id.id,
    tenant_city: 'Oslo',
    credentials: device.token,
    past: '"7"',
  });
});

test('entities are created, unlinked and unassigned, attributes deleted, and deltas calculated', async () => {
  const tenant = await newTenant();
  const relation = { direction: 'TO', relationType: 'Has' };
  const device = await through(tenant, [
    [
      'metadata.CalculateDeltaNode',
      { inputValueKey: 'n', outputValueKey: 'delta', useCache: true },
    ],
    ['telemetry.TbMsgDeleteAttributesNode', { scope: 'SERVER_SCOPE', keys: ['old'] }],
    [
      'action.TbAssignToCustomerNode',
      { customerNamePattern: 'New', createCustomerIfNotExists: true },
    ],
    ['action.TbUnassignFromCustomerNode', {}],
    [
      'action.TbCreateRelationNode',
      {
        ...relation,
        entityType: 'ASSET',
        entityNamePattern: 'Hall',
        entityTypePattern: 'room',
        createEntityIfNotExists: true,
        changeOriginatorToRelatedEntity: true,
      },
    ],
    ['filter.TbAssetTypeSwitchNode', {}, 'room'],
    ['action.TbDeleteRelationNode', { ...relation, direction: 'FROM' }],
    ['filter.TbCheckRelationNode', { ...relation, direction: 'FROM' }, 'False'],
    [
      'transform.TbChangeOriginatorNode',
      { originatorSource: 'ENTITY', entityType: 'DEVICE', entityNamePattern: '${deviceName}' },
    ],
  ]);
  await tenant.post(`${telemetryPath(device.id)}/SERVER_SCOPE`, { old: 1 });
  let n = 0;
  await whenOut(tenant, device, () => ({ n: (n += 5) }), { delta: 5 });
  expect(await tenant.attributes(device.id, 'SERVER_SCOPE')).not.toHaveProperty('old');
});

test('a position is tested against fixed fences', async () => {
  const tenant = await newTenant();
  const keys = { latitudeKeyName: 'lat', longitudeKeyName: 'lon' };
  const circle = {
    ...keys,
    perimeterType: 'CIRCLE',
    centerLatitude: 1,
    centerLongitude: 1,
    range: 5,
  };
  const polygon = { ...keys, perimeterType: 'POLYGON', polygonsDefinition: '[[2,2],[2,3],[3,3]]' };
  const device = await through(tenant, [
    ['geo.TbGpsGeofencingFilterNode', circle, 'True'],
    ['geo.TbGpsGeofencingFilterNode', polygon, 'False'],
    ['geo.TbGpsGeofencingActionNode', circle, 'Entered'],
  ]);
  await whenOut(tenant, device, () => ({ lat: 1, lon: 1 }), { deviceName: device.name });
});

test("a device is routed by its profile's name", async () => {
  const tenant = await newTenant();
  const nodes = { by: ['filter.TbDeviceTypeSwitchNode'], save: [SAVE_SERIES] };
  const device = await deviceWithChain(tenant, nodes, [['by', 'meter', 'save']], { name: 'meter' });
  await whenOut(tenant, device, () => ({ n: 1 }), { n: 1 });
});
